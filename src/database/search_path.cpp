#include "database/search_path.hpp"

#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <sstream>

#include "database/blast/staleness.hpp"
#include "database/hdf5/stored_index.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

constexpr std::array kMolecules{Molecule::kProtein, Molecule::kNucleotide};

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

class Finder {
 public:
  Finder() : folders_(blastdb_folders()) { folders_.emplace(folders_.begin()); }

  /// Of the nearest database of this name.
  [[nodiscard]] std::optional<Molecule> molecule_of(const std::string& name) const {
    for (const fs::path& folder : folders_) {
      for (const Molecule molecule : kMolecules) {
        if (find_stored(folder / name, molecule)) return molecule;
      }
    }
    return std::nullopt;
  }

  /// Nothing unless all are there.
  [[nodiscard]] std::vector<fs::path> find_all(const std::vector<std::string>& names,
                                               Molecule molecule) const {
    std::vector<fs::path> found;
    std::vector<fs::path> indexes;
    for (const std::string& name : names) {
      const std::optional<StoredName> stored = find(name, molecule);
      if (!stored) return {};
      const auto is_same = [&](const fs::path& other) {
        std::error_code error;
        return fs::equivalent(index_path(*stored), other, error);
      };
      if (std::ranges::any_of(indexes, is_same)) continue;
      found.push_back(stored->name);
      indexes.push_back(index_path(*stored));
    }
    return found;
  }

  [[noreturn]] void explain_absence(const std::string& name) const {
    for (const fs::path& folder : folders_) {
      if (std::ranges::any_of(kMolecules,
                              [&](Molecule each) { return has_blast_files(folder / name, each); }))
        fail(Fault::kDatabase, "{0} is a BLAST+ database; convert it with 'shardblast import -db {0}'", name);
    }
    static_cast<void>(read_index({name}));  // says why it cannot
    fail(Fault::kDatabase, "{} is damaged: it holds neither proteins nor nucleotides",
         index_path({name}).string());
  }

 private:
  [[nodiscard]] std::optional<StoredName> find(const std::string& name, Molecule molecule) const {
    for (const fs::path& folder : folders_) {
      if (auto stored = find_stored(folder / name, molecule)) return stored;
    }
    return std::nullopt;
  }

  std::vector<fs::path> folders_;
};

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

FoundDatabases find_databases(std::string_view names, std::optional<Molecule> wanted) {
  const Finder finder;
  std::vector<std::string> words = split_names(names);
  if (words.empty()) fail(Fault::kInput, "-db needs a database's name");
  if (words.front() != names && finder.molecule_of(std::string(names))) words = {std::string(names)};
  if (!wanted) wanted = finder.molecule_of(words.front());
  const Molecule first = wanted.value_or(Molecule::kProtein);
  for (const Molecule molecule : {first, other_than(first)}) {
    if (auto found = finder.find_all(words, molecule); !found.empty()) return {molecule, std::move(found)};
  }
  for (const std::string& name : words) {
    if (!finder.molecule_of(name)) finder.explain_absence(name);
  }
  fail(Fault::kDatabase, "{} cannot be used together: some hold proteins and others nucleotides",
       fmt::join(words, " and "));
}

std::vector<ListedDatabase> list_databases(const fs::path& folder, bool recursive) {
  std::vector<ListedDatabase> listed;
  std::error_code error;
  for (fs::recursive_directory_iterator file(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && file != end; file.increment(error)) {
    if (!recursive) file.disable_recursion_pending();
    if (const auto stored = name_of_index(file->path())) {
      const StoredIndex index = read_index(*stored);
      listed.push_back({stored->name, index, stored_files(*stored, index)});
    }
  }
  if (error) fail(Fault::kInput, "cannot list {}: {}", folder.string(), error.message());
  std::ranges::sort(listed, {},
                    [](const ListedDatabase& each) { return std::pair(each.name, each.index.molecule); });
  return listed;
}

}  // namespace shardblast
