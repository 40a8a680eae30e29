// Where databases and taxonomy files are looked for.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace shardblast {

/// The folders that an environment variable such as PATH lists.
std::vector<std::filesystem::path> folders_in(const char* variable);

/// Those of BLASTDB: the variable's, and then those that .ncbirc gives.
std::vector<std::filesystem::path> blastdb_folders();

/// Blanks separate names, except within double quotes.
std::vector<std::string> split_names(std::string_view names);

}  // namespace shardblast
