#pragma once

#include "nucleotide/long_extension.hpp"

namespace shardblast {

/// Under linear gap costs many paths score the same. Moves to the one that megablast would show, or near it.
/// The ends stay, and the score never falls.
void tidy_gaps(Alignment& alignment, const LongPairing& whole);

}  // namespace shardblast
