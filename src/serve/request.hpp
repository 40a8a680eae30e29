// A search command as it travels: its name, its flags, and the content of the files that it reads.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/flags/search_flags.hpp"
#include "database/finder.hpp"
#include "serve/fields.hpp"

namespace shardblast::serve {

/// The first of the given flags that only a search of its own can follow.
std::optional<std::string> find_unserved_flag(const cli::ParsedFlags& flags);

/// The fields "command", "list" and those of the flags, named with their dashes.
Fields write_request(const cli::SearchRequest& request, const cli::ParsedFlags& flags);

/// Checks it as the command would. What the result has of the client's paths only names text in messages, and
/// its queries' text lies in `fields`.
cli::SearchRequest read_request(const Fields& fields, const std::optional<std::filesystem::path>& taxonomy);

/// Equal for requests that can share a scan; empty for one that cannot.
std::string sharing_key(const Fields& fields, const cli::SearchRequest& request);

/// Equal only for names that lead to the same files, unchanged. It reads no sequences.
std::string stamp_database(const FoundDatabases& found);

/// Of the files that a search has named as its inputs, with one stat each. The taxonomy's are left out, as
/// each search reads them anew.
std::string stamp_inputs(const std::vector<std::filesystem::path>& files);

/// Where a search without -taxonomy looks for one, in find_taxonomy_file()'s order.
std::vector<std::filesystem::path> taxonomy_folders(const FoundDatabases& found);

/// Of the taxonomy files that a search would take from these; empty if there are none.
std::string stamp_taxonomy(const std::vector<std::filesystem::path>& folders);

/// Tells the ways of opening a database apart.
std::string describe_masks(const cli::FilterRequest& filter);

}  // namespace shardblast::serve
