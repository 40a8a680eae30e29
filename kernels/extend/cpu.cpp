// X-drop extension in a band of diagonals. The band stands still while the alignment has no gaps, so a
// stretch of rows runs without a branch that is hard to predict. Between stretches it moves to the live
// cells.
#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "kernels/extend/contract.hpp"
#include "kernels/extend/traceback.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/extend/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/extend/band_row-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {
namespace {

template <class Values>
void make_room(Values& values, std::ptrdiff_t size) {
  if (std::ssize(values) < size) values.resize(2 * size);
}

/// Each thread keeps one, so that the many short extensions allocate nothing.
template <class T>
class Extender {
  using Row = RowVectors<T>;
  using Tag = Row::Tag;
  using Vector = Row::Vector;
  static constexpr std::ptrdiff_t kWidth = Row::kWidth;
  static constexpr T kDead = RowStep<T>::kDead;

 public:
  Extension run(const ExtensionJob& job) {
    start(job);
    Extension best;
    while (row_ < job.query.size() && move_band(job)) {
      const std::uint32_t before = best.query_letters;
      const std::size_t last_row = std::min(row_ + kStretchRows, job.query.size());
      prepare_stretch(job.subject, static_cast<std::ptrdiff_t>(last_row));
      run_any_stretch(job, prepare_tables(job, last_row), best);
      if (best.query_letters != before) best.subject_letters = first_column(best.query_letters, best.score);
    }
    if (job.wants_path) {
      best.path = trace_back(
          job, best, [rows = rows_.data(), cells = cells_.data()](std::size_t i, std::size_t j) HWY_ATTR {
            const KeptRow& row = rows[i];
            const std::size_t at = j - i - row.band.first;
            if (at >= 2 * std::size_t{row.band.pairs}) return kDeadCell;
            const int cell = cells[row.offset + at % 2 * row.band.pairs + at / 2];
            return cell == kDead ? kDeadCell : cell + row.floor;
          });
    }
    return best;
  }

 private:
  /// The widest band with code of its own: 128 diagonals are enough for nine in ten of blastp's rows.
  static constexpr std::ptrdiff_t kMostSlices = std::min<std::ptrdiff_t>(64 / kWidth, 4);
  /// Cells before column 0 are dead whatever their letters are. A band's margins are narrower than this.
  static constexpr std::ptrdiff_t kLettersBefore = 128;

  struct Band {
    std::int32_t first;   ///< as column less row
    std::uint32_t pairs;  ///< of diagonals; whole vectors
  };

  struct KeptRow {
    std::ptrdiff_t offset;
    Band band;
    std::int32_t floor;
  };

  /// Row 0 is the origin, as the last cell of its band, and the gap that runs on from there.
  void start(const ExtensionJob& job) {
    if (!job.rows.are_by_position()) {
      for (std::size_t letter = 0; letter < kMatrixSize; ++letter)
        scores_.prepare(letter, job.rows.all()[letter]);
    }
    coded_ = 0;
    tabled_ = 0;
    row_ = 0;
    rise_ = 0;
    spill_ = job.x_drop - job.gaps.first();
    make_room(rows_, 1);
    rows_[0] = {kWidth, {1 - 2 * kWidth, kWidth}, -job.x_drop};
    for (AlignedVector<T>* values : {&cells_, &gaps_}) {
      make_room(*values, 4 * kWidth);
      std::fill_n(values->begin(), 4 * kWidth, kDead);
    }
    cells_[3 * kWidth - 1] = static_cast<T>(job.x_drop);
    gaps_[3 * kWidth - 1] = static_cast<T>(job.x_drop - job.gaps.open);
  }

  [[nodiscard]] static HWY_INLINE std::uint64_t live_pairs(const T* even, std::ptrdiff_t pairs) {
    return Row::natural_lanes(Diagonals<T>::load(even, pairs).higher());
  }

  /// Copies a row to a band that starts `shift` pairs later. `from` may be read one vector to either side.
  static HWY_INLINE void copy_row(const T* from, std::ptrdiff_t from_pairs, T* to, std::ptrdiff_t to_pairs,
                                  std::ptrdiff_t shift) {
    const Tag d;
    for (std::ptrdiff_t m = 0; m < to_pairs; m += kWidth) {
      const std::ptrdiff_t at = std::clamp(m + shift, -kWidth, from_pairs);
      const auto inside = hn::AndNot(hn::FirstN(d, std::max<std::ptrdiff_t>(-at, 0)),
                                     hn::FirstN(d, std::min(from_pairs - at, kWidth)));
      hn::StoreU(hn::IfThenElse(inside, hn::LoadU(d, from + at), Row::all(kDead)), d, to + m);
      hn::StoreU(hn::IfThenElse(inside, hn::LoadU(d, from + from_pairs + at), Row::all(kDead)), d,
                 to + to_pairs + m);
    }
  }

  /// Stores the last row anew, in a band around its live cells. False if none of them has subject letters
  /// left.
  bool move_band(const ExtensionJob& job) {
    constexpr std::ptrdiff_t kMargins = 3;  // pairs; the first diagonal must be dead
    // Live cells creep to the left, but jump to the right. This saves 8% of blastp's moves.
    constexpr std::ptrdiff_t kMostRightMargin = 4;
    const KeptRow old = rows_[row_];
    const std::ptrdiff_t old_pairs = old.band.pairs;
    const std::ptrdiff_t spilled = spill_ >= 0 ? spill_ / job.gaps.extend + 1 : 0;
    std::ptrdiff_t begin = 0;
    while (begin < old_pairs && live_pairs(&cells_[old.offset + begin], old_pairs) == 0) begin += kWidth;
    if (begin == old_pairs) return false;
    begin += std::countr_zero(live_pairs(&cells_[old.offset + begin], old_pairs));
    if (static_cast<std::ptrdiff_t>(row_) + old.band.first + 2 * begin >= std::ssize(job.subject))
      return false;
    std::ptrdiff_t end = old_pairs - kWidth;
    while (live_pairs(&cells_[old.offset + end], old_pairs) == 0) end -= kWidth;
    end += static_cast<std::ptrdiff_t>(std::bit_width(live_pairs(&cells_[old.offset + end], old_pairs))) +
           (spilled + 1) / 2;

    const std::ptrdiff_t pairs = round_up(end - begin + kMargins, kWidth);
    const std::ptrdiff_t shift = end + std::min((pairs - (end - begin) + 1) / 2, kMostRightMargin) - pairs;
    const bool starts_over = !job.wants_path && old.offset >= kWidth + 2 * pairs;
    const std::ptrdiff_t offset = starts_over ? kWidth : old.offset + 2 * old_pairs;
    make_room(cells_, offset + 2 * pairs + kWidth);
    make_room(spare_gaps_, 2 * pairs + 2 * kWidth);
    copy_row(&cells_[old.offset], old_pairs, &cells_[offset], pairs, shift);
    copy_row(&gaps_[kWidth], old_pairs, &spare_gaps_[kWidth], pairs, shift);
    gaps_.swap(spare_gaps_);
    for (std::ptrdiff_t k = 0; k < spilled; ++k) {
      const std::ptrdiff_t at = k % 2 * pairs + old_pairs - shift + k / 2;
      cells_[offset + at] = static_cast<T>(spill_ - k * job.gaps.extend);
      gaps_[kWidth + at] = static_cast<T>(cells_[offset + at] - job.gaps.open);
    }
    rows_[row_] = {offset,
                   {static_cast<std::int32_t>(old.band.first + 2 * shift), static_cast<std::uint32_t>(pairs)},
                   old.floor};
    return true;
  }

  void prepare_stretch(Ray subject, std::ptrdiff_t last_row) {
    constexpr std::ptrdiff_t kCodedAtOnce = 128;
    const KeptRow row = rows_[row_];
    const std::ptrdiff_t width = std::ptrdiff_t{2} * row.band.pairs;
    make_room(cells_, row.offset + (last_row - static_cast<std::ptrdiff_t>(row_) + 1) * width + kWidth);
    make_room(rows_, last_row + 1);
    for (; coded_ <= last_row + row.band.first + width; coded_ += kCodedAtOnce) {
      make_room(codes_, kLettersBefore + coded_ + kCodedAtOnce);
      Letter* HWY_RESTRICT out = &codes_[kLettersBefore + coded_];
      const Ray part = subject.part(std::min<std::size_t>(coded_, subject.size()), kCodedAtOnce);
      std::fill_n(out, kCodedAtOnce, kOutside);
      part.copy_to(out);
      std::transform(out, out + kCodedAtOnce, out, [](Letter letter) { return PairScores<T>::code(letter); });
    }
  }

  /// Returns the table of each row of the stretch. A sequence's are its letters; a profile's rows take turns.
  Ray prepare_tables(const ExtensionJob& job, std::size_t last_row) {
    if (!job.rows.are_by_position()) return job.query.part(row_, last_row - row_);
    static constexpr auto kTurns = [] {
      std::array<Letter, 2 * kStretchRows> turns{};
      for (std::size_t at = 0; at < turns.size(); ++at) turns[at] = at % kStretchRows;
      return turns;
    }();
    for (; tabled_ < last_row; ++tabled_) scores_.prepare(tabled_ % kStretchRows, job.row(tabled_));
    return Ray::forward(kTurns, row_ % kStretchRows).part(0, last_row - row_);
  }

  template <std::ptrdiff_t kSlices = kMostSlices>
  void run_any_stretch(const ExtensionJob& job, Ray tables, Extension& best) {
    if (kSlices == 0 || rows_[row_].band.pairs == kSlices * kWidth) {
      run_stretch<kSlices>(job, tables, best);
    } else if constexpr (kSlices > 0) {
      run_any_stretch<kSlices - 1>(job, tables, best);
    }
  }

  /// Computes a row for each table, or until live cells reach an edge of the band or seem to be gone. A band
  /// of kSlices stays in registers, since each row waits for the last; 0 is for any band.
  template <std::ptrdiff_t kSlices>
  HWY_NOINLINE void run_stretch(const ExtensionJob& job, const Ray tables, Extension& best) {
    KeptRow kept = rows_[row_];
    const std::ptrdiff_t pairs = kSlices == 0 ? kept.band.pairs : kSlices * kWidth;
    const Letter* codes = &codes_[kLettersBefore + row_ + kept.band.first];
    T* const cells = cells_.data();
    T* const gaps = &gaps_[kWidth];
    KeptRow* const rows = rows_.data();
    const auto load = [&](std::ptrdiff_t m) HWY_ATTR {
      return Slice<T>{Diagonals<T>::load(cells + kept.offset + m, pairs),
                      Diagonals<T>::load(gaps + m, pairs)};
    };
    Slice<T> held[kSlices + 1];
    for (std::ptrdiff_t slice = 0; slice < kSlices; ++slice) held[slice] = load(slice * kWidth);

    const std::size_t first_row = row_;
    const std::size_t last_row = first_row + tables.size();
    const GapCosts costs = job.gaps;
    const int peak = job.x_drop;
    std::size_t i = row_;
    std::size_t best_row = best.query_letters;
    std::int32_t floor = best.score - peak;
    RowStep<T> step(costs);
    Vector rise = Row::all(rise_);
    for (bool goes_on = true; goes_on; ++codes) {
      const Letter table = tables[i++ - first_row];
      step.start_row(rise);
      HWY_UNROLL(4)
      for (std::ptrdiff_t m = 0; m < pairs; m += kWidth) {
        Slice<T>& slice = held[kSlices == 0 ? 0 : m / kWidth];
        Vector gaps_after = Row::all(kDead);
        if (m + kWidth < pairs)
          gaps_after = kSlices == 0 ? load(m + kWidth).gaps.even : held[m / kWidth + 1].gaps.even;
        slice = step.next(kSlices == 0 ? load(m) : slice, gaps_after, scores_.look_up(table, codes + 2 * m));
        slice.cells.store(cells + kept.offset + 2 * pairs + m, pairs);
        if (kSlices == 0) slice.gaps.store(gaps + m, pairs);
      }
      kept.offset += 2 * pairs;
      kept.floor = floor;
      rows[i] = kept;
      const Vector top = step.top();
      rise = hn::Sub(hn::Max(top, Row::all(peak)), Row::all(peak));
      const int highest = hn::GetLane(top);
      floor += std::max(highest - peak, 0);
      best_row += (i - best_row) * static_cast<std::size_t>(highest > peak);
      const int first_gap = kSlices == 0 ? gaps[0] : hn::GetLane(held[0].gaps.even);
      goes_on = i < last_row && highest >= 0 && step.spill(costs) < 0 && first_gap < costs.extend;
    }
    for (std::ptrdiff_t slice = 0; slice < kSlices; ++slice)
      held[slice].gaps.store(gaps + slice * kWidth, pairs);
    row_ = i;
    rise_ = hn::GetLane(rise);
    spill_ = step.spill(costs);
    best.score = floor + peak;
    best.query_letters = static_cast<std::uint32_t>(best_row);
  }

  [[nodiscard]] std::uint32_t first_column(std::uint32_t i, std::int32_t score) const {
    const Tag d;
    const KeptRow& row = rows_[i];
    const Vector wanted = Row::all(score - row.floor);
    for (std::ptrdiff_t m = 0;; m += kWidth) {
      const T* even = &cells_[row.offset + m];
      const auto lane =
          hn::FindFirstTrue(d, hn::Eq(Diagonals<T>::load(even, row.band.pairs).higher(), wanted));
      if (lane < 0) continue;
      return static_cast<std::uint32_t>(i + row.band.first + 2 * (m + lane) +
                                        static_cast<int>(even[lane] != score - row.floor));
    }
  }

  PairScores<T> scores_;
  std::vector<Letter> codes_;  ///< the subject, as scores_ reads it
  std::ptrdiff_t coded_ = 0;
  std::size_t tabled_ = 0;  ///< rows of a profile
  std::size_t row_ = 0;     ///< the last one computed
  int rise_ = 0;            ///< of the best score, in that row
  int spill_ = 0;           ///< the score of its first cell past the band
  std::vector<KeptRow> rows_;
  AlignedVector<T> cells_;
  AlignedVector<T> gaps_;  ///< of the last row, after one vector
  AlignedVector<T> spare_gaps_;
};

template <class T>
Extension extend_in(const ExtensionJob& job) {
  // Through a pointer: in a shared library, each use of the variable's own address is a call.
  thread_local const auto extender = std::make_unique<Extender<T>>();
  return extender->run(job);
}

Extension extend_in_lanes(const ExtensionJob& job) {
  using Words = RowVectors<std::int16_t>;
  auto highest = Words::all(0);
  for (const auto& row : job.rows.all()) {
    for (int b = 0; b < kMatrixSize; b += Words::kWidth)
      highest = hn::Max(highest, hn::LoadU(Words::Tag(), &row[b]));
  }
  const int best_pair = hn::GetLane(Words::highest(highest));
  if (RowStep<std::int8_t>::holds(job.x_drop, job.gaps, best_pair)) return extend_in<std::int8_t>(job);
  if (RowStep<std::int16_t>::holds(job.x_drop, job.gaps, best_pair)) return extend_in<std::int16_t>(job);
  return reference::extend(job);
}

}  // namespace
}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shardblast::kernels::cpu {

HWY_EXPORT(extend_in_lanes);

Extension extend(const ExtensionJob& job) { return HWY_DYNAMIC_DISPATCH(extend_in_lanes)(job); }

}  // namespace shardblast::kernels::cpu
#endif
