// From options to the numbers of a translated search.
#pragma once

#include <vector>

#include "align/translated_aligner.hpp"
#include "database/selection.hpp"
#include "search/query_batch.hpp"

namespace shardblast {

TranslatedScoring make_translated_scoring(const SearchOptions& options, const Selection& database);

/// The frames that -strand asks for, masked.
std::vector<QueryFrame> prepare_frames(const Query& query, const SearchOptions& options,
                                       const GeneticCode& code);

}  // namespace shardblast
