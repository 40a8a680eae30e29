// Where databases and taxonomy files are looked for.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace shardblast {

/// The folders that an environment variable such as BLASTDB or PATH lists.
std::vector<std::filesystem::path> folders_in(const char* variable);

/// The databases that -db names, each once. Blanks separate names, except within double quotes or if the
/// whole is a database's name. Each is looked for as it stands, and then in the folders of BLASTDB.
std::vector<std::filesystem::path> find_databases(std::string_view names);

}  // namespace shardblast
