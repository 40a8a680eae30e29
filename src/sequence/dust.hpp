#pragma once

#include <vector>

#include "kernels/alphabet.hpp"
#include "sequence/interval.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

/// The regions of low complexity in DNA, in order and apart (symmetric DUST; Morgulis et al., 2006).
std::vector<Interval> find_dust_regions(Letters bases, const DustOptions& options);

}  // namespace shardblast
