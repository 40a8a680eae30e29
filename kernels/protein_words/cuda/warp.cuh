// Seeds by one warp. A lane takes a diagonal, and all lanes the same query position, so that they read one
// row of scores. They mark the hits among 32 positions without a branch, and only then follow them up.
#pragma once

#include "kernels/common/cuda/warp.cuh"
#include "kernels/protein_words/steps.hpp"

namespace shardblast::kernels::cuda {

/// The lanes read this far outside a subject, and then this far into the rows; what they find there is
/// unused.
inline constexpr std::uint32_t kLetterMargin = 1024;

/// A Profile, as device code can read it.
struct DeviceQuery {
  const Letter* letters;
  const std::int16_t* rows;
  int length;
  bool by_position;

  [[nodiscard]] __device__ int row_number(int position) const {
    return by_position ? position : letters[position];
  }
  [[nodiscard]] __device__ int score(int position, Letter letter) const {
    return rows[row_number(position) * kMatrixSize + letter];
  }
};

class DiagonalBand {
 public:
  /// Diagonals count from the one through the query's last letter and the subject's first.
  __device__ DiagonalBand(const DeviceQuery& query, const Letter* masked, const Letter* subject,
                          int subject_length, const SeedRules& rules, int band)
      : query_(query),
        masked_{masked, query.rows, query.length, query.by_position},
        subject_(subject),
        subject_length_(subject_length),
        rules_(rules),
        diagonal_(band * static_cast<int>(kWarp) + lane_index() + 1 - query.length) {}

  /// Calls `emit(seed)` for each extension, in its own lane.
  template <class Emit>
  __device__ void find_seeds(const Emit& emit) {
    const int lowest = diagonal_ - lane_index();
    const int end = min(query_.length, subject_length_ - lowest);
    for (int first = max(0, 1 - static_cast<int>(kWarp) - lowest); first < end; first += kWarp) {
      for (unsigned hits = mark_hits(first); hits != 0; hits &= hits - 1)
        take_hit(first + lowest_lane(hits) + 1 - word_size(), emit);
      __syncwarp();
    }
  }

 private:
  static constexpr Letter kX = 23;

  [[nodiscard]] __device__ int word_size() const { return static_cast<int>(rules_.word_size); }
  static __device__ unsigned bits_below(int count) {
    return __funnelshift_lc(kAllLanes, 0, static_cast<unsigned>(max(count, 0)));
  }

  /// A bit for each position from `first` on at which a hit's word ends.
  __device__ unsigned mark_hits(int first) {
    const int last = first + lane_index();
    bool is_word = last < query_.length && last + 1 >= word_size();
    int own_score = 0;
    for (int at = last + 1 - word_size(); is_word && at <= last; ++at) {
      is_word = masked_.letters[at] != kX;
      own_score += masked_.score(at, masked_.letters[at]);
    }
    const unsigned inside =
        bits_below(subject_length_ - diagonal_ - first) & ~bits_below(word_size() - 1 - diagonal_ - first);
    const unsigned words = ballot(is_word) & inside;
    const unsigned weak_words = ballot(own_score < rules_.threshold);
    const int own_row = masked_.row_number(min(last, query_.length - 1)) * kMatrixSize;

    const Letter* letters = subject_ + first + diagonal_;
    const int older_weight = word_size() - 2;
    unsigned hits = 0;
#pragma unroll
    for (int at = 0; at < static_cast<int>(kWarp); ++at) {
      const int score = __ldg(query_.rows + (from_lane(own_row, at) + __ldg(letters + at)));
      if (score + partial_sum_ >= rules_.threshold) hits |= 1U << at;
      partial_sum_ = score + older_weight * last_score_;
      last_score_ = score;
    }
    for (unsigned weak = weak_words & words & ~hits; weak != 0; weak &= weak - 1) {
      const int at = lowest_lane(weak);
      bool is_equal = true;
      for (int back = 0; back < word_size(); ++back)
        is_equal = is_equal && letters[at - back] == masked_.letters[first + at - back];
      if (is_equal) hits |= 1U << at;
    }
    return hits & words;
  }

  template <class Emit>
  __device__ void take_hit(int position, const Emit& emit) {
    const int here = position + diagonal_;
    const ProteinHit hit{position, here, min(query_.length - position, subject_length_ - here)};
    const auto score = [&](int offset) { return query_.score(position + offset, subject_[here + offset]); };
    if (rules_.window == 0) {
      if (state_.is_fresh(here)) emit(state_.extend_single_hit(hit, rules_, score));
    } else if (state_.is_second_hit(here, rules_)) {
      emit(state_.extend_second_hit(hit, rules_, score));
    } else {
      state_.note_hit(here, rules_);
    }
  }

  DeviceQuery query_;
  DeviceQuery masked_;
  const Letter* subject_;
  int subject_length_;
  SeedRules rules_;
  int diagonal_;  ///< the position in the subject, less that in the query
  int last_score_ = 0;
  int partial_sum_ = 0;  ///< of a word's letters before the next
  DiagonalState state_;
};

}  // namespace shardblast::kernels::cuda
