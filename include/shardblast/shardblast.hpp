// shardblast as a library. Everything here throws shardblast::Error.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "shardblast/error.hpp"
#include "shardblast/options.hpp"
#include "shardblast/results.hpp"
#include "shardblast/searcher.hpp"

namespace shardblast {

std::string_view version();

/// One search by a Searcher of its own, with each sequence of a file. `on_result` is called for every
/// query, in the file's order.
void search(const std::filesystem::path& queries, const std::filesystem::path& database,
            const SearchOptions& options, const RunOptions& run,
            const std::function<void(const QueryResult&)>& on_result);

}  // namespace shardblast
