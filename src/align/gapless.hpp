#pragma once

#include <algorithm>
#include <limits>

namespace shardblast {

/// X-drop extension without gaps, to one side. It can go on when more letters have been read.
struct GaplessWalk {
  static constexpr int kNoFloor = std::numeric_limits<int>::min();

  int x_drop;
  int best = 0;
  int floor = kNoFloor;  ///< it also stops where the sum falls to this
  int sum = best;
  int length = 0;  ///< of the best part
  int steps = 0;   ///< without the one at which it stopped

  /// Adds `score(step)` for each step below `end`. False if it stopped before.
  template <class Score>
  [[gnu::always_inline]] bool go(int end, const Score& score) {
    for (; steps < end; ++steps) {
      sum += score(steps);
      // Selects with a mask: whether a pair improves the sum cannot be predicted.
      length ^= (length ^ (steps + 1)) & -static_cast<int>(sum > best);
      best = std::max(best, sum);
      if (sum <= std::max(floor, best - x_drop)) return false;
    }
    return true;
  }
};

}  // namespace shardblast
