// Scratch folders and stored data.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace shardblast::testing {

namespace fs = std::filesystem;

inline std::string environment_or(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

/// A file of tests/data/, or of the folder that SHARDBLAST_TEST_DATA names.
inline fs::path data_file(const std::string& name) {
  return fs::absolute(environment_or("SHARDBLAST_TEST_DATA", SHARDBLAST_TEST_DATA)) / name;
}

inline std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

inline void write_file(const fs::path& path, const std::string& bytes) {
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
    throw std::runtime_error("cannot write " + path.string());
}

/// Changes one bit where `bytes` first occur in the file.
inline void damage(const fs::path& path, const std::string& bytes) {
  std::string content = read_file(path);
  content.at(content.find(bytes)) ^= 1;
  write_file(path, content);
}

/// Without those that start with '#'.
inline std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with('#')) lines.push_back(line);
  }
  return lines;
}

struct Record {
  std::string title;
  std::string letters;
  bool operator==(const Record&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Record& record) {
    return out << '>' << record.title << '\n' << record.letters << '\n';
  }
};

inline std::string to_fasta(const std::vector<Record>& records) {
  std::ostringstream text;
  for (const Record& record : records) text << record;
  return text.str();
}

/// For clean files only, and independent of the reader under test.
inline std::vector<Record> read_fasta(const fs::path& path) {
  std::vector<Record> records;
  for (const std::string& line : lines_of(read_file(path))) {
    if (line.starts_with('>')) {
      records.push_back({line.substr(1), ""});
    } else {
      records.back().letters += line;
    }
  }
  return records;
}

/// An empty folder that goes with the object.
class Scratch {
 public:
  Scratch() {
    std::string name = fs::temp_directory_path() / "shardblast-test-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    path_ = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }
  fs::path operator/(const std::string& name) const { return path_ / name; }

  fs::path write(const std::string& name, const std::string& bytes) const {
    write_file(path_ / name, bytes);
    return path_ / name;
  }

  /// Each file's name and a hash of its content, to show that a failure changed nothing.
  [[nodiscard]] std::map<std::string, std::size_t> contents() const {
    std::map<std::string, std::size_t> files;
    for (const fs::path& file : fs::directory_iterator(path_))
      files[file.filename()] = std::hash<std::string>()(read_file(file));
    return files;
  }

 private:
  fs::path path_;
};

}  // namespace shardblast::testing
