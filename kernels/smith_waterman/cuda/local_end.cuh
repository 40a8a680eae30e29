// find_local_end() by one warp. A lane holds a few query positions, and the subject passes through the lanes
// as a wavefront.
#pragma once

#include <climits>

#include "kernels/protein_words/cuda/warp.cuh"
#include "kernels/smith_waterman/contract.hpp"

namespace shardblast::kernels::cuda {

class LocalEndSearch {
 public:
  /// `carries` has room for each subject letter.
  __device__ LocalEndSearch(const DeviceQuery& query, const Letter* subject, int subject_length,
                            GapCosts gaps, int2* carries)
      : query_(query), subject_(subject), subject_length_(subject_length), gaps_(gaps), carries_(carries) {}

  __device__ LocalEnd run() {
    for (int first = 0; first < query_.length; first += kColumns * kWarp) pass(first);
    const int score = warp_max(best_);
    const int subject_end = warp_min(best_ == score ? subject_end_ : INT_MAX);
    const int query_end = warp_min(best_ == score && subject_end_ == subject_end ? query_end_ : INT_MAX);
    return {score, static_cast<std::uint32_t>(query_end), static_cast<std::uint32_t>(subject_end)};
  }

 private:
  static constexpr int kColumns = 8;

  /// A lane's columns, at the last subject letter that it has scored.
  struct Columns {
    int rows[kColumns];  ///< negative past the query's end
    int scores[kColumns];
    int gaps[kColumns];
    int corner;
    int2 leaving;  ///< the last column's score, and the gap along the query
  };

  __device__ void pass(int first) {
    const int lane = lane_index();
    const int own_first = first + lane * kColumns;
    Columns own{};
#pragma unroll
    for (int c = 0; c < kColumns; ++c)
      own.rows[c] = own_first + c < query_.length ? query_.row_number(own_first + c) * kMatrixSize : -1;
    int2 fetched{};
    for (int step = 0; step < subject_length_ + static_cast<int>(kWarp) - 1; ++step) {
      const int turn = step % static_cast<int>(kWarp);
      if (turn == 0 && first > 0 && step + lane < subject_length_) fetched = carries_[step + lane];
      const int2 carried{from_lane(fetched.x, turn), from_lane(fetched.y, turn)};
      const int2 left{__shfl_up_sync(kAllLanes, own.leaving.x, 1),
                      __shfl_up_sync(kAllLanes, own.leaving.y, 1)};
      const int j = step - lane;
      if (j < 0 || j >= subject_length_) continue;
      score_letter(own, lane == 0 ? carried : left, own_first, j);
      if (lane == kWarp - 1) carries_[j] = own.leaving;
    }
    __syncwarp();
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
    if (score > best_ || (score == best_ && j + 1 < subject_end_)) {
      best_ = score;
      subject_end_ = j + 1;
      query_end_ = own_first + kColumns - top % kColumns;
    }
  }

  DeviceQuery query_;
  const Letter* subject_;
  int subject_length_;
  GapCosts gaps_;
  int2* carries_;
  int best_ = 0;
  int query_end_ = 0;
  int subject_end_ = 0;
};

}  // namespace shardblast::kernels::cuda
