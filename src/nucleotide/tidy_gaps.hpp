#pragma once

#include "kernels/extend/contract.hpp"

namespace shardblast {

/// Greedy extension has no cost for opening a gap, so its paths are ragged. As megablast does, this lets long
/// runs of pairs take in the matches beside them, and cancels opposite gaps that lie close. The letters are
/// those that the path spans.
void tidy_gaps(kernels::Path& path, Letters query, Letters subject);

}  // namespace shardblast
