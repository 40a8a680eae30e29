// From options to the numbers of a translated search.
#pragma once

#include "database/selection.hpp"
#include "settings/settings.hpp"
#include "translated/aligner.hpp"

namespace shardblast {

TranslatedScoring make_translated_scoring(const Settings& settings, const Selection& database);

}  // namespace shardblast
