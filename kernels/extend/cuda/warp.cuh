// X-drop extension by one warp, a row at a time. A lane takes a few neighbouring columns of the live
// band, which lies in a ring in shared memory. The gaps along a row are a running maximum over the lanes.
#pragma once

#include <climits>

#include "kernels/common/cuda/warp.cuh"
#include "kernels/dna/bases.hpp"
#include "kernels/extend/contract.hpp"

namespace shardblast::kernels::cuda {

inline constexpr int kBandColumns = 256;
/// An extension gives up this far to the right of its row, long before the host's stages would end.
inline constexpr int kMostDrift = 1024;

template <int Columns>
struct alignas(4 * Columns) LaneCells {
  std::int32_t at[Columns];
};

/// All are rings, by column.
template <int Width>
struct alignas(16) BandRoom {
  std::int32_t scores[Width];
  std::int32_t gaps[Width];  ///< of the cell below, if it ends with a query letter against a gap
  Letter letters[2 * Width];
};

/// A trace has four bits for a cell: the Step that gives its score, and whether a gap that leaves it is
/// already open. Each lane stores those of four columns at once.
inline constexpr unsigned kQueryGapIsOpen = 4;
inline constexpr unsigned kSubjectGapIsOpen = 8;

/// A trace with a ring for each row.
struct BandTrace {
  static constexpr int kWidth = kBandColumns;
  static constexpr int kRowBytes = kWidth / 2;

  std::uint16_t* bits;

  static __device__ bool open_pass(int /*row*/, int /*first*/, int /*offset*/) { return true; }
  __device__ void store(int row, int column, unsigned four) const {
    bits[index_of(row, column)] = static_cast<std::uint16_t>(four);
  }
  [[nodiscard]] __device__ unsigned at(int row, int column) const {
    return bits[index_of(row, column)] >> 4 * (column % 4) & 15;
  }

 private:
  static __device__ int index_of(int row, int column) { return row * (kWidth / 4) + column % kWidth / 4; }
};

/// For bands that may be either long or wide: the passes follow each other, and the rows' places go down from
/// the end of its memory.
class PackedTrace {
 public:
  static constexpr int kWidth = 1024;
  /// For a row of one pass.
  static constexpr int kLeastRowBytes = kWarp * sizeof(std::uint16_t) + sizeof(int2);

  __device__ PackedTrace(std::uint8_t* memory, std::uint32_t bytes)
      : bits_(reinterpret_cast<std::uint16_t*>(memory)),
        rows_(reinterpret_cast<int2*>(memory + bytes) - 1),
        entries_(bytes / 2) {}

  /// False if it is full.
  __device__ bool open_pass(int row, int first, int offset) {
    used_ += kWarp;
    if (used_ + (row + 1) * sizeof(int2) / 2 > entries_) return false;
    if (offset == 0 && lane_index() == 0) rows_[-row] = {static_cast<int>(used_ - kWarp), first};
    return true;
  }
  __device__ void store(int /*row*/, int /*column*/, unsigned four) const {
    bits_[used_ - kWarp + lane_index()] = static_cast<std::uint16_t>(four);
  }
  /// Outside the band, any bits.
  [[nodiscard]] __device__ unsigned at(int row, int column) const {
    const int2 place = rows_[-row];
    return bits_[min(static_cast<unsigned>(place.x + (column - place.y) / 4), entries_ - 1)] >>
               4 * (column % 4) &
           15;
  }

 private:
  std::uint16_t* bits_;
  int2* rows_;
  std::uint32_t entries_;
  std::uint32_t used_ = 0;
};

/// `Rays` is like BaseRays. A letter of its query is the number of a row, of kRowSize scores.
template <int Columns, bool Traces, class Rays = BaseRays, class Trace = BandTrace>
class BandExtension {
  static_assert(!Traces || Columns == 4);

 public:
  __device__ BandExtension(const Rays& rays, const std::int16_t* scores, GapCosts gaps,
                           BandRoom<Trace::kWidth>& room, Trace trace)
      : rays_(rays), scores_(scores), gaps_(gaps), room_(room), trace_(trace) {}

  /// False if the band is too wide, or more than `most_rows` live.
  __device__ bool run(int x_drop, int most_rows, Side& side) {
    const int lane = lane_index();
    int best = 0;
    int own_letter = 0;
    for (int row = 0; row <= static_cast<int>(rays_.query.length); ++row) {
      if (row >= most_rows) return false;
      if (row % kWarp == 0) {
        const int index = row + lane - 1;
        own_letter =
            index >= 0 && index < static_cast<int>(rays_.query.length) ? rays_.letter(rays_.query, index) : 0;
      }
      if (!next_row(row, scores_ + Rays::kRowSize * from_lane(own_letter, row % static_cast<int>(kWarp)),
                    best - x_drop))
        return false;
      if (low_ > high_) break;
      best = warp_max(own_best_);
    }
    const int row = warp_min(own_best_ == best ? own_row_ : INT_MAX);
    side.score = best;
    side.query = row;
    side.subject = warp_min(own_best_ == best && own_row_ == row ? own_column_ : INT_MAX);
    return true;
  }

 private:
  static constexpr int kDead = -(1 << 28);
  static constexpr int kPass = Columns * kWarp;

  /// What a pass over kPass columns leaves to the next.
  struct Carry {
    int above = kDead;  ///< its last column's score in the row above
    int open =
        kDead;  ///< the highest of score + extend * (column - the row's first) before gaps along the row
    int low = INT_MAX;
    int high = -1;
  };

  __device__ bool next_row(int row, const std::int16_t* scores, int lowest) {
    const int first = low_ / Columns * Columns;
    Carry carry;
    for (int offset = 0;; offset += kPass) {
      if (offset + kPass > Trace::kWidth || first + offset > row + kMostDrift) return false;
      if (Traces && !trace_.open_pass(row, first, offset)) return false;
      fill_letters(first + offset + kPass);
      pass(row, first, offset, scores, lowest, carry);
      const int next = first + offset + kPass;
      const bool gap_goes_on = carry.open - gaps_.open - (offset + kPass) * gaps_.extend >= lowest;
      if (next > static_cast<int>(rays_.subject.length) || (next > high_ + 1 && !gap_goes_on)) break;
    }
    low_ = warp_min(carry.low);
    high_ = warp_max(carry.high);
    return true;
  }

  /// Column j has the subject's letter j - 1. Also the barrier between rows.
  __device__ void fill_letters(int end) {
    __syncwarp();
    for (; filled_ < end; filled_ += kWarp) {
      const int index = filled_ + lane_index() - 1;
      room_.letters[(index + 1) % (2 * Trace::kWidth)] =
          index >= 0 && index < static_cast<int>(rays_.subject.length) ? rays_.letter(rays_.subject, index)
                                                                       : 0;
      __syncwarp();
    }
  }

  // NOLINTNEXTLINE(readability-function-cognitive-complexity): one loop, whose state stays in registers
  __device__ void pass(int row, int first, int offset, const std::int16_t* scores, int lowest, Carry& carry) {
    const int lane = lane_index();
    const int own_offset = offset + lane * Columns;
    const int column = first + own_offset;
    auto& kept_scores = reinterpret_cast<LaneCells<Columns>&>(room_.scores[column % Trace::kWidth]);
    auto& kept_gaps = reinterpret_cast<LaneCells<Columns>&>(room_.gaps[column % Trace::kWidth]);
    const Letter* letters = &room_.letters[column % (2 * Trace::kWidth)];
    LaneCells<Columns> above = kept_scores;
    LaneCells<Columns> down = kept_gaps;
#pragma unroll
    for (int c = 0; c < Columns; ++c) {
      if (column + c < low_ || column + c > high_) above.at[c] = down.at[c] = kDead;
    }
    int left = __shfl_up_sync(kAllLanes, above.at[Columns - 1], 1);
    if (lane == 0) left = carry.above;
    carry.above = from_lane(above.at[Columns - 1], kWarp - 1);

    int paired[Columns];
    int lifted[Columns];
    int open = kDead;
#pragma unroll
    for (int c = 0; c < Columns; ++c) {
      paired[c] = row == 0 && column + c == 0 ? 0 : (c == 0 ? left : above.at[c - 1]) + scores[letters[c]];
      lifted[c] = max(paired[c], down.at[c]) + (own_offset + c) * gaps_.extend;
      open = max(open, lifted[c]);
    }
#pragma unroll
    for (int distance = 1; distance < kWarp; distance *= 2)
      open = max(open, __shfl_up_sync(kAllLanes, open, distance));
    const int last_open = from_lane(open, kWarp - 1);
    open = __shfl_up_sync(kAllLanes, open, 1);
    open = lane == 0 ? carry.open : max(open, carry.open);
    carry.open = max(carry.open, last_open);

    unsigned bits = 0;
#pragma unroll
    for (int c = 0; c < Columns; ++c) {
      const int along = open - gaps_.open - (own_offset + c) * gaps_.extend;
      const int score = max(max(paired[c], down.at[c]), along);
      const bool is_live = score >= lowest && column + c <= static_cast<int>(rays_.subject.length);
      if constexpr (Traces) {
        const Step gap = down.at[c] == score ? Step::kQueryOnly : Step::kSubjectOnly;
        bits |= (static_cast<unsigned>(paired[c] == score ? Step::kPair : gap) |
                 (down.at[c] >= score - gaps_.open ? kQueryGapIsOpen : 0) |
                 (along >= score - gaps_.open ? kSubjectGapIsOpen : 0))
                << 4 * c;
      }
      open = max(open, lifted[c]);
      above.at[c] = is_live ? score : kDead;
      down.at[c] = is_live ? max(score - gaps_.open, down.at[c]) - gaps_.extend : kDead;
      if (is_live) {
        carry.low = min(carry.low, column + c);
        carry.high = column + c;
      }
      if (above.at[c] > own_best_) {
        own_best_ = score;
        own_row_ = row;
        own_column_ = column + c;
      }
    }
    kept_scores = above;
    kept_gaps = down;
    if constexpr (Traces) trace_.store(row, column, bits);
  }

  const Rays& rays_;
  const std::int16_t* scores_;
  GapCosts gaps_;
  BandRoom<Trace::kWidth>& room_;
  Trace trace_;
  int low_ = 0;  ///< the live columns of the last row
  int high_ = -1;
  int filled_ = 0;
  int own_best_ = 0;
  int own_row_ = 0;
  int own_column_ = 0;
};

/// Joins a path's runs, and counts them. All lanes add each run.
class RunRecorder {
 public:
  /// Null only counts.
  __device__ explicit RunRecorder(Run* runs) : runs_(runs) {}

  __device__ void add(Run run) {
    if (run.length == 0) return;
    if (count_ > 0 && run.step == last_.step) {
      run.length += last_.length;
    } else {
      ++count_;
    }
    last_ = run;
    if (runs_ != nullptr && lane_index() == 0) runs_[count_ - 1] = run;
  }
  [[nodiscard]] __device__ std::uint32_t count() const { return count_; }

 private:
  Run* runs_;
  std::uint32_t count_ = 0;
  Run last_{Step::kPair, 0};
};

/// Calls `emit(run)` in every lane, from the far end inward. The lanes look at 32 cells of a diagonal at
/// once.
template <class Rays, class Trace, class Emit>
__device__ void trace_band(const Rays& rays, Trace trace, Side& side, const Emit& emit) {
  __syncwarp();
  const int lane = lane_index();
  auto i = static_cast<int>(side.query);
  auto j = static_cast<int>(side.subject);
  while (i > 0 && j > 0) {
    const bool is_pair =
        lane < min(i, j) && static_cast<Step>(trace.at(i - lane, j - lane) & 3) == Step::kPair;
    const unsigned others = ballot(!is_pair);
    const int pairs = others == 0 ? static_cast<int>(kWarp) : lowest_lane(others);
    if (pairs > 0) {
      side.identities += __popc(ballot(lane < pairs && rays.letter(rays.query, i - lane - 1) ==
                                                           rays.letter(rays.subject, j - lane - 1)));
      emit(Run{Step::kPair, static_cast<std::uint32_t>(pairs)});
      i -= pairs;
      j -= pairs;
      continue;
    }
    const auto step = static_cast<Step>(trace.at(i, j) & 3);
    const bool in_query = step == Step::kQueryOnly;
    std::uint32_t length = 0;
    for (bool is_open = true; is_open; ++length) {
      i -= in_query ? 1 : 0;
      j -= in_query ? 0 : 1;
      is_open = (trace.at(i, j) & (in_query ? kQueryGapIsOpen : kSubjectGapIsOpen)) != 0;
    }
    emit(Run{step, length});
  }
  emit(Run{Step::kQueryOnly, static_cast<std::uint32_t>(i)});
  emit(Run{Step::kSubjectOnly, static_cast<std::uint32_t>(j)});
  __syncwarp();
}

}  // namespace shardblast::kernels::cuda
