// Tells a search that the CPU ends before a GPU would have started.
#pragma once

#include <cstdint>
#include <optional>

#include "shardblast/searcher.hpp"

namespace shardblast {

/// Nothing for a pipe. A file's bytes count as its letters.
std::optional<ExpectedSearch> expect_search(const Queries& queries, const SearchOptions& options);

bool is_small(const ExpectedSearch& search, std::uint64_t database_letters, std::uint32_t threads);

}  // namespace shardblast
