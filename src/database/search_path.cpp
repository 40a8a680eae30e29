#include "database/search_path.hpp"

#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <sstream>

#include "support/text.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> split_folders(std::string_view text) {
  const auto folders = split(text, ":");
  return {folders.begin(), folders.end()};
}

std::string trimmed(const std::string& text, const char* dropped) {
  const std::size_t first = text.find_first_not_of(dropped);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(dropped) + 1 - first);
}

/// The first that exists of the places where BLAST+ looks.
std::ifstream open_ncbirc() {
  std::vector<fs::path> folders = folders_in("NCBI_CONFIG_PATH");
  if (folders.empty()) {
    if (std::getenv("NCBI_DONT_USE_LOCAL_CONFIG") == nullptr) {
      folders = folders_in("HOME");
      folders.insert(folders.begin(), ".");
    }
    std::ranges::copy(folders_in("NCBI"), std::back_inserter(folders));
    folders.emplace_back("/etc");
  }
  if (std::getenv("NCBI_DONT_USE_NCBIRC") != nullptr) return {};
  for (const fs::path& folder : folders) {
    if (std::ifstream file(folder / ".ncbirc"); file) return file;
  }
  return {};
}

std::string configured_blastdb() {
  constexpr const char* kBlanks = " \t\r\xEF\xBB\xBF";  // and a byte order mark
  const auto is = [&](const std::string& text, const char* word) {
    return ::strcasecmp(trimmed(text, kBlanks).c_str(), word) == 0;
  };
  std::ifstream file = open_ncbirc();
  std::string value;
  bool in_section = false;
  for (std::string line; std::getline(file, line);) {
    const std::size_t equals = line.find('=');
    if (const std::string bare = trimmed(line, kBlanks); bare.starts_with('[')) {
      in_section = is(trimmed(bare.substr(0, bare.find(']')), "["), "BLAST");
    } else if (in_section && equals != std::string::npos && is(line.substr(0, equals), "BLASTDB")) {
      value = trimmed(line.substr(equals + 1), " \t\r\"");
    }
  }
  return value;
}

}  // namespace

std::vector<fs::path> folders_in(const char* variable) {
  const char* value = std::getenv(variable);
  return split_folders(value != nullptr ? value : "");
}

std::vector<fs::path> blastdb_folders() {
  std::vector<fs::path> folders = folders_in("BLASTDB");
  std::ranges::copy(split_folders(configured_blastdb()), std::back_inserter(folders));
  return folders;
}

std::vector<std::string> split_names(std::string_view names) {
  std::vector<std::string> found;
  std::istringstream words{std::string(names)};
  for (std::string name; words >> std::quoted(name);) found.push_back(name);
  return found;
}

}  // namespace shardblast
