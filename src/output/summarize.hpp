#pragma once

#include "output/search_summary.hpp"

namespace shardblast {

/// What the options settle about a search of this database, which must outlive the summary.
SearchSummary summarize_search(const SearchOptions& options, const Database& database, SearchInputs inputs);

}  // namespace shardblast
