#pragma once

#include "output/search_summary.hpp"
#include "settings/settings.hpp"

namespace shardblast {

/// What the options settle about a search of this database, which must outlive the summary.
SearchSummary summarize_search(const Settings& settings, const Database& database, SearchInputs inputs);

}  // namespace shardblast
