// Where databases and taxonomy files are looked for.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "database/index.hpp"

namespace shardblast {

/// The folders that an environment variable such as PATH lists.
std::vector<std::filesystem::path> folders_in(const char* variable);

/// Those of BLASTDB: the variable's, and then those that .ncbirc gives.
std::vector<std::filesystem::path> blastdb_folders();

/// Blanks separate names, except within double quotes.
std::vector<std::string> split_names(std::string_view names);

struct FoundDatabases {
  Molecule molecule;
  std::vector<std::filesystem::path> names;
};

/// The databases that -db names, each once; if the whole is a database's name, blanks and all, it is that
/// one. Each is looked for as it stands, and then in the folders of BLASTDB. They are of the molecule wanted
/// (by default proteins, where a name has both) unless only the other is there.
FoundDatabases find_databases(std::string_view names, std::optional<Molecule> wanted);

struct ListedDatabase {
  std::filesystem::path name;
  Index index;
  std::vector<std::filesystem::path> files;
};

/// In the order of their names.
std::vector<ListedDatabase> list_databases(const std::filesystem::path& folder, bool recursive);

}  // namespace shardblast
