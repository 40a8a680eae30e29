#pragma once

#include "output/search_summary.hpp"
#include "settings/settings.hpp"

namespace shardblast {

/// What the options settle about a search of these records, which must outlive the summary.
SearchSummary summarize_search(const Settings& settings, const Database& database, const Selection& selection,
                               SearchInputs inputs);

}  // namespace shardblast
