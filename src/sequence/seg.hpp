#pragma once

#include <cstddef>
#include <vector>

#include "kernels/scoring.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

/// Letters `begin` up to but not including `end`, from 0.
struct Interval {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool operator==(const Interval&) const = default;
};

/// A protein's regions of low complexity (Wootton and Federhen, 1993). They may overlap.
std::vector<Interval> find_seg_regions(Letters protein, const SegOptions& options);

void mask_with_x(std::span<Letter> protein, const std::vector<Interval>& regions);

}  // namespace shardblast
