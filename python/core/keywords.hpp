// Python's keywords are the command's flags, so that each option is read, checked and described in one place.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/flags/search_flags.hpp"

namespace shardblast::python {

/// By name, as they would be typed after the flag.
using Keywords = std::map<std::string, std::string>;

enum class Answer { kObjects, kText };

/// Of a program, psiblast or msa, before any keyword is read.
cli::SearchRequest request_of(std::string_view command);

/// Those of the request's flags that hold for as long as a database is open.
std::vector<cli::FlagGroup> opening_flags(cli::SearchRequest& request);

/// Those that a single search takes.
std::vector<cli::FlagGroup> searching_flags(cli::SearchRequest& request, Answer answer);

/// Completes a request that has its queries, or "-" for none. The search may not overwrite the database's
/// files.
void take_search_keywords(cli::SearchRequest& request, Answer answer, const Keywords& keywords,
                          const std::vector<std::filesystem::path>& database_files);

}  // namespace shardblast::python
