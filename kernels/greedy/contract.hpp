// Greedy extension with linear gap costs (Zhang, Schwartz, Wagner and Miller, 2000), with megablast's ties.
//
// Level d holds, for each diagonal k = i - j, the most subject letters j that d differences can reach. A
// point then scores half_match * (i + j) - difference * d. It is dropped if, before its run of matches, it
// lies more than x_drop below the best of the levels up to d - lag. The extension ends at the best point: of
// equal ones, in the highest level, and then on the lowest diagonal.
//
// A level's band is that of the live points before it, and a diagonal more on each side. Once a point has
// reached the end of the subject, the band gains no more diagonals at its low side, and starts above that
// point; likewise at the high side for the query. No point on a band's edge is carried over from the level
// before.
#pragma once

#include <cstdint>

#include "kernels/dna/bases.hpp"
#include "kernels/extend/contract.hpp"

namespace shardblast::kernels {

/// Scores are doubled where half a match would not be whole.
SHARDBLAST_HOST_DEVICE constexpr std::int32_t greedy_scale(std::int32_t reward) { return reward % 2 + 1; }

struct GreedyRules {
  std::int32_t half_match;
  std::int32_t difference;
  std::int32_t x_drop;
  std::int32_t last_level = INT32_MAX;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::int32_t lag() const {
    return (x_drop + half_match) / difference + 1;
  }
};

SHARDBLAST_HOST_DEVICE inline GreedyRules greedy_rules(std::int32_t reward, std::int32_t penalty,
                                                       std::int32_t x_drop) {
  const std::int32_t scale = greedy_scale(reward);
  return {scale * reward / 2, scale * (reward - penalty), scale * x_drop};
}

inline constexpr std::int32_t kDropped = -2;

/// How a point is reached, given j on the diagonals k - 1, k and k + 1 of the level before.
SHARDBLAST_HOST_DEVICE constexpr Step greedy_step(std::int32_t below, std::int32_t same, std::int32_t above) {
  if (below > greater(same, above)) return Step::kQueryOnly;
  return same > above ? Step::kPair : Step::kSubjectOnly;
}

/// The diagonal from which a step leads to `k`.
SHARDBLAST_HOST_DEVICE constexpr std::int32_t diagonal_before(std::int32_t k, Step step) {
  if (step == Step::kPair) return k;
  return step == Step::kQueryOnly ? k - 1 : k + 1;
}

/// Makes the path from its differences: `step_of(d)` is the one in level d. Returns the identities.
template <class StepOf, class Emit>
SHARDBLAST_HOST_DEVICE std::uint32_t replay(const BaseRays& rays, const Side& side, const StepOf& step_of,
                                            const Emit& emit) {
  std::uint32_t i = side.first_run;
  std::uint32_t j = i;
  std::uint32_t identities = i;
  emit(Run{Step::kPair, i});
  for (std::uint32_t level = 1; level <= side.differences; ++level) {
    const Step step = step_of(level);
    i += step == Step::kSubjectOnly ? 0 : 1;
    j += step == Step::kQueryOnly ? 0 : 1;
    const std::uint32_t run = rays.matches(i, j);
    emit(Run{step, 1});
    emit(Run{Step::kPair, run});
    i += run;
    j += run;
    identities += run;
  }
  return identities;
}

/// With a `path`, they append to it, from the edge outward.
namespace reference {
Side extend_greedily(const BaseRays& rays, const GreedyRules& rules, Path* path);
}
namespace cpu {
Side extend_greedily(const BaseRays& rays, const GreedyRules& rules, Path* path);
}

}  // namespace shardblast::kernels
