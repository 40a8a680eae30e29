// From options to the numbers of a translated search.
#pragma once

#include "database/selection.hpp"
#include "shardblast/options.hpp"
#include "translated/aligner.hpp"

namespace shardblast {

TranslatedScoring make_translated_scoring(const SearchOptions& options, const Selection& database);

}  // namespace shardblast
