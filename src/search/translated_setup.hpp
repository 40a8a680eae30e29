// From options to the numbers of a translated search.
#pragma once

#include "align/translated_aligner.hpp"
#include "database/selection.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

TranslatedScoring make_translated_scoring(const SearchOptions& options, const Selection& database);

}  // namespace shardblast
