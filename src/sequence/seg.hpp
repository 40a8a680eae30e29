#pragma once

#include <vector>

#include "kernels/alphabet.hpp"
#include "sequence/interval.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

/// A protein's regions of low complexity (Wootton and Federhen, 1993). They may overlap.
std::vector<Interval> find_seg_regions(Letters protein, const SegOptions& options);

}  // namespace shardblast
