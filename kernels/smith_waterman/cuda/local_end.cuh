// find_local_end(), by a warp for each few hundred positions of the query. A lane holds some of them, and the
// subject passes through the lanes, and from warp to warp, as a wavefront.
#pragma once

#include "kernels/protein_words/cuda/warp.cuh"
#include "kernels/smith_waterman/contract.hpp"

namespace shardblast::kernels::cuda {

/// A LocalEnd as one number, of which the highest is the answer.
struct PackedEnd {
  static constexpr int kBits = 20;
  static constexpr std::uint32_t kMask = (1U << kBits) - 1;

  unsigned long long bits;

  [[nodiscard]] __device__ LocalEnd unpacked() const {
    if (bits == 0) return {};
    return {static_cast<std::int32_t>(bits >> 2 * kBits), kMask - static_cast<std::uint32_t>(bits & kMask),
            kMask - static_cast<std::uint32_t>(bits >> kBits & kMask)};
  }
};

class LocalEndPass {
 public:
  static constexpr int kColumns = 8;

  /// `carries` has a word for each subject letter if there are several passes. They and `end` start at zero.
  __device__ LocalEndPass(const DeviceQuery& query, const Letter* subject, int subject_length, GapCosts gaps,
                          unsigned long long* carries)
      : query_(query), subject_(subject), subject_length_(subject_length), gaps_(gaps), carries_(carries) {}

  /// It waits for the passes before it, which must have started.
  __device__ void run(int pass, PackedEnd& end) {
    const int lane = lane_index();
    const int own_first = (pass * static_cast<int>(kWarp) + lane) * kColumns;
    const bool carries_out = lane == kWarp - 1 && own_first + kColumns < query_.length;
    Columns own{};
#pragma unroll
    for (int c = 0; c < kColumns; ++c)
      own.rows[c] = own_first + c < query_.length ? query_.row_number(own_first + c) * kMatrixSize : -1;
    int2 fetched{};
    for (int step = 0; step < subject_length_ + static_cast<int>(kWarp) - 1; ++step) {
      const int turn = step % static_cast<int>(kWarp);
      if (turn == 0 && pass > 0 && step + lane < subject_length_) fetched = wait_for_carry(step + lane, pass);
      const int2 carried{from_lane(fetched.x, turn), from_lane(fetched.y, turn)};
      const int2 left{__shfl_up_sync(kAllLanes, own.leaving.x, 1),
                      __shfl_up_sync(kAllLanes, own.leaving.y, 1)};
      const int j = step - lane;
      if (j < 0 || j >= subject_length_) continue;
      score_letter(own, lane == 0 ? carried : left, own_first, j);
      if (carries_out) carries_[j] = carry_of(own.leaving, pass + 1);
    }
    if (best_ == warp_max(best_) && best_ > 0) {
      atomicMax(
          &end.bits,
          (static_cast<unsigned long long>(best_) << PackedEnd::kBits | (PackedEnd::kMask - subject_end_))
                  << PackedEnd::kBits |
              (PackedEnd::kMask - query_end_));
    }
  }

 private:
  static constexpr int kScoreBits = 24;

  /// A lane's columns, at the last subject letter that it has scored.
  struct Columns {
    int rows[kColumns];  ///< negative past the query's end
    int scores[kColumns];
    int gaps[kColumns];
    int corner;
    int2 leaving;  ///< the last column's score, and the gap along the query
  };

  /// One word, so that it needs no fence: the pass that is to read it, and two scores.
  static __device__ unsigned long long carry_of(int2 leaving, unsigned long long pass) {
    return (pass << kScoreBits | max(leaving.y, 0)) << kScoreBits | leaving.x;
  }
  [[nodiscard]] __device__ int2 wait_for_carry(int j, int pass) const {
    constexpr int kMask = (1 << kScoreBits) - 1;
    unsigned long long carry = carries_[j];
    for (; static_cast<int>(carry >> 2 * kScoreBits) != pass; carry = carries_[j]) __nanosleep(500);
    return {static_cast<int>(carry & kMask), static_cast<int>(carry >> kScoreBits & kMask)};
  }

  __device__ void score_letter(Columns& own, int2 left, int own_first, int j) {
    const std::int16_t* scores = query_.rows + subject_[j];
    int diagonal = own.corner;
    int along = left.y;
    int top = 0;  // a score, and then how early its column is
    own.corner = left.x;
#pragma unroll
    for (int c = 0; c < kColumns; ++c) {
      const int paired = own.rows[c] < 0 ? 0 : diagonal + scores[own.rows[c]];
      const int score = max(max(paired, 0), max(own.gaps[c], along));
      diagonal = own.scores[c];
      own.scores[c] = score;
      own.gaps[c] = max(own.gaps[c] - gaps_.extend, score - gaps_.first());
      along = max(along - gaps_.extend, score - gaps_.first());
      top = max(top, score * kColumns + (kColumns - 1 - c));
    }
    own.leaving = {own.scores[kColumns - 1], along};
    const int score = top / kColumns;
    if (score > best_) {
      best_ = score;
      subject_end_ = j + 1;
      query_end_ = own_first + kColumns - top % kColumns;
    }
  }

  DeviceQuery query_;
  const Letter* subject_;
  int subject_length_;
  GapCosts gaps_;
  volatile unsigned long long* carries_;
  int best_ = 0;
  int query_end_ = 0;
  int subject_end_ = 0;
};

}  // namespace shardblast::kernels::cuda
