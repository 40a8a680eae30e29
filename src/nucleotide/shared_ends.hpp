#pragma once

#include <vector>

#include "nucleotide/long_extension.hpp"

namespace shardblast {

/// blastn's rule for alignments with the same start or the same end: the best stays, and each other is cut to
/// the best part of what lies beyond it, or dropped if nothing does.
void trim_shared_ends(std::vector<Alignment>& alignments, const LongPairing& pairing);

}  // namespace shardblast
