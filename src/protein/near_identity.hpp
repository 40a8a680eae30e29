// A subject that is nearly the query is not masked, so that a protein still aligns whole with itself.
#pragma once

#include <cstddef>

#include "align/alignment.hpp"
#include "scoring/score_scale.hpp"

namespace shardblast {

/// Whether a first alignment is long enough, and scores enough for each letter, that it may be near identity.
bool scores_like_identity(const Alignment& first, std::size_t query_length, const ScoreScale& scale);

/// BLAST+'s estimate of the identical pairs in two stretches that align from end to end. It needs no path.
std::size_t estimate_identities(Letters query, Letters subject);

/// Whether that estimate is over 95% of the alignment's shorter side.
bool is_near_identical(const Alignment& first, Letters query, Letters subject);

}  // namespace shardblast
