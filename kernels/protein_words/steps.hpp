// What a diagonal does with a hit: written once, for the CPU and the GPU.
#pragma once

#include <climits>

#include "kernels/common/order.hpp"
#include "kernels/protein_words/contract.hpp"

namespace shardblast::kernels {

/// X-drop extension without gaps, to one side. It can go on when more letters have been read.
struct GaplessWalk {
  int x_drop;
  int best = 0;
  int floor = INT_MIN;  ///< it also stops where the sum falls to this
  int sum = best;
  int length = 0;  ///< of the best part
  int steps = 0;   ///< without the one at which it stopped

  /// Adds `score(step)` for each step below `end`. False if it stopped before.
  template <class Score>
  [[gnu::always_inline]] SHARDBLAST_HOST_DEVICE bool go(int end, const Score& score) {
    for (; steps < end; ++steps) {
      sum += score(steps);
      // Selects with a mask: whether a pair improves the sum cannot be predicted.
      length ^= (length ^ (steps + 1)) & -static_cast<int>(sum > best);
      best = greater(best, sum);
      if (sum <= greater(floor, best - x_drop)) return false;
    }
    return true;
  }
};

struct ProteinHit {
  int query;
  int subject;
  int pairs_ahead;  ///< to the end of the shorter rest

  [[nodiscard]] SHARDBLAST_HOST_DEVICE Gapless seed(int begin, int end, int score) const {
    return {static_cast<std::uint32_t>(query + begin), static_cast<std::uint32_t>(subject + begin),
            static_cast<std::uint32_t>(end - begin), score};
  }
};

/// In the calls that extend, `score(offset)` is that of the pair so far from the hit.
class DiagonalState {
 public:
  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool is_second_hit(std::uint32_t here, const SeedRules& rules) const {
    const auto window = static_cast<std::uint32_t>(rules.window);
    return fresh_ - here - 1 < window - lesser(window, rules.word_size);
  }
  SHARDBLAST_HOST_DEVICE void note_hit(std::uint32_t here, const SeedRules& rules) {
    fresh_ ^= (fresh_ ^ (here + rules.window)) & -static_cast<std::uint32_t>(is_fresh(here));
  }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool is_fresh(std::uint32_t here) const {
    return here >= (fresh_ & ~kExtended);
  }

  /// To the right only if it reaches the first hit on the left.
  template <class Score>
  SHARDBLAST_HOST_DEVICE Gapless extend_second_hit(ProteinHit hit, const SeedRules& rules,
                                                   const Score& score) {
    const auto word_size = static_cast<int>(rules.word_size);
    GaplessWalk word{.x_drop = INT16_MAX};
    word.go(word_size, score);
    const int middle = word.length;  // the end of the word's best prefix
    GaplessWalk left{.x_drop = rules.x_drop};
    left.go(lesser(hit.query, hit.subject) + middle, [&](int step) { return score(middle - 1 - step); });
    const int begin = middle - left.length;

    const bool reaches_first = hit.subject + begin <= static_cast<int>(fresh_) - rules.window + word_size;
    fresh_ = hit.subject + rules.window;
    GaplessWalk right{.x_drop = rules.x_drop, .best = left.best, .floor = 0};
    if (reaches_first) {
      right.go(hit.pairs_ahead - middle, [&](int step) { return score(middle + step); });
      fresh_ = kExtended | (hit.subject + middle + right.steps - (word_size - 1));
    }
    return hit.seed(begin, middle + right.length, right.best);
  }

  /// Both ways from its word's best stretch.
  template <class Score>
  SHARDBLAST_HOST_DEVICE Gapless extend_single_hit(ProteinHit hit, const SeedRules& rules,
                                                   const Score& score) {
    const auto word_size = static_cast<int>(rules.word_size);
    int best = 0;
    int begin = 0;
    int end = 0;
    for (int offset = 0, from = 0, sum = 0; offset < word_size; ++offset) {
      sum += score(offset);
      if (sum > best) best = sum, begin = from, end = offset + 1;
      if (sum <= 0) sum = 0, from = offset + 1;
    }
    GaplessWalk left{.x_drop = rules.x_drop, .best = best};
    left.go(lesser(hit.query, hit.subject) + begin, [&](int step) { return score(begin - 1 - step); });
    GaplessWalk right{.x_drop = rules.x_drop, .best = left.best, .floor = 0};
    right.go(hit.pairs_ahead - end, [&](int step) { return score(end + step); });
    fresh_ = greater(0, hit.subject + end + right.steps - (word_size - 1));
    return hit.seed(begin - left.length, end + right.length, right.best);
  }

 private:
  static constexpr std::uint32_t kExtended = 1U << 31;

  /// The subject position from which a hit starts afresh: a window after the last hit, or with kExtended,
  /// where the last extension stopped.
  std::uint32_t fresh_ = 0;
};

}  // namespace shardblast::kernels
