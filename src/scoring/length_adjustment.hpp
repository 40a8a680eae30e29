// The length adjustment of Altschul et al. (2001).
#pragma once

#include <cstdint>

#include "scoring/score_scale.hpp"

namespace shardblast {

struct EffectiveSpace {
  std::uint64_t edge = 0;  ///< the letters at each sequence's end where no alignment is expected to start
  double cells = 0;
};

EffectiveSpace adjust_lengths(const ScoreScale& scale, const SearchSpace& space, std::uint64_t query_length);

}  // namespace shardblast
