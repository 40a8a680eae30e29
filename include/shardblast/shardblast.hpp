// shardblast as a library. Everything here throws shardblast::Error.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "shardblast/error.hpp"
#include "shardblast/options.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

std::string_view version();

/// Searches the database with each sequence of a file, in this process alone. `on_result` is called for every
/// query, in the file's order.
void search(const std::filesystem::path& queries, const std::filesystem::path& database,
            const SearchOptions& options, const RunOptions& run,
            const std::function<void(const QueryResult&)>& on_result);

}  // namespace shardblast
