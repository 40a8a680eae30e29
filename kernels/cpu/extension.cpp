// X-drop extension in 16-bit lanes. A row holds its scores less the lowest that may live, so live cells are
// 1 to x_drop + 1 plus one pair's score, however high the alignment's own score climbs.
#include <algorithm>
#include <array>
#include <vector>

#include "kernels/alignment.hpp"
#include "kernels/traceback.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/extension.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/row_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {
namespace {

using Row = RowVectors<std::int16_t>;
constexpr std::size_t kWidth = Row::kWidth;
constexpr std::int16_t kDead = INT16_MIN;

/// Each thread keeps one, so that the many short extensions allocate nothing.
class Extender {
 public:
  Extension run(const ExtensionJob& job) {
    start(job);
    Extension best;
    std::int32_t rise = 0;
    for (std::uint32_t i = 1; i <= job.query.size() && begin_ < end_; ++i) {
      const std::int32_t floor = best.score - job.x_drop - 1;
      const std::size_t row_begin = begin_;
      const std::int16_t top = next_row(job, job.query[i - 1], rise);
      if (job.wants_path) keep_row(floor);
      rise = std::max(0, top + floor - best.score);
      if (rise > 0 || (job.prefers_longer && top + floor == best.score)) {
        best.score += rise;
        best.query_letters = i;
        best.subject_letters = static_cast<std::uint32_t>(find(top, row_begin));
      }
    }
    if (job.wants_path) {
      best.path = trace_back(job, best, [&](std::size_t i, std::size_t j) {
        const KeptRow& row = rows_[i];
        const int cell = j >= row.begin && j < row.end ? kept_[row.offset + j - row.begin] : kDead;
        return cell == kDead ? kDeadCell : cell + row.floor;
      });
    }
    return best;
  }

 private:
  struct KeptRow {
    std::size_t offset;
    std::uint32_t begin;
    std::uint32_t end;
    std::int32_t floor;
  };

  void start(const ExtensionJob& job) {
    // The row's furthest live cell lies within one gap of the row above.
    int gain = 0;
    for (const auto& row : *job.matrix) {
      for (const std::int16_t score : row) gain = std::max<int>(gain, score);
    }
    reach_ = round_up(static_cast<std::size_t>((job.x_drop + gain) / job.gaps.extend) + 2, kWidth) + kWidth;
    profiled_.fill(0);
    rows_.clear();
    kept_size_ = 0;
    begin_ = 0;
    const auto gap_letters =
        static_cast<std::size_t>(std::max(0, job.x_drop - job.gaps.open) / job.gaps.extend);
    end_ = round_up(std::min(gap_letters, job.subject.size()) + 1, kWidth);
    make_room();
    for (std::size_t j = 0; j < end_; ++j) {
      const int cell = job.x_drop + 1 - (j == 0 ? 0 : job.gaps.open + static_cast<int>(j) * job.gaps.extend);
      scores_[j] = cell > 0 ? static_cast<std::int16_t>(cell) : kDead;
      query_gaps_[j] = kDead;
    }
    if (job.wants_path) keep_row(-job.x_drop - 1);
  }

  void make_room() {
    if (end_ + reach_ <= scores_.size()) return;
    scores_.resize(2 * (end_ + reach_));
    query_gaps_.resize(scores_.size());
  }

  /// The scores of a query letter against columns begin_ to end_, and one vector more.
  const std::int16_t* profile(const ExtensionJob& job, Letter letter) {
    constexpr std::size_t kAhead = 48;
    std::vector<std::int16_t>& scores = profiles_[letter];
    if (profiled_[letter] < end_ + kWidth) {
      const std::size_t from = std::max(profiled_[letter], begin_);
      const std::size_t to = end_ + kWidth + kAhead;
      if (scores.size() < to) scores.resize(2 * to);
      const std::size_t real_end = std::clamp(job.subject.size() + 1, from, to);
      const auto& row = (*job.matrix)[letter];
      const Ray subject = job.subject;
      std::int16_t* HWY_RESTRICT out = scores.data();
      out[0] = 0;  // column 0 has no cell on its diagonal
      for (std::size_t j = std::max<std::size_t>(from, 1); j < real_end; ++j) out[j] = row[subject[j - 1]];
      std::fill(out + real_end, out + to, kDead);
      profiled_[letter] = to;
    }
    return scores.data();
  }

  /// Computes a row in place, narrows the band to its live vectors and returns its best cell.
  std::int16_t next_row(const ExtensionJob& job, Letter letter, std::int32_t rise) {
    const Row::Tag d;
    make_room();
    const std::int16_t* HWY_RESTRICT pair_scores = profile(job, letter);
    std::int16_t* HWY_RESTRICT h = scores_.data();
    std::int16_t* HWY_RESTRICT e = query_gaps_.data();
    const auto dead = Row::all(kDead);
    const auto zero = Row::all(0);
    const auto fall = Row::all(rise);
    const auto first = Row::all(job.gaps.first());
    const auto extend = Row::all(job.gaps.extend + rise);
    Row::Gaps subject_gaps(job.gaps);
    auto left = dead;
    auto top = zero;

    std::size_t j = begin_;
    for (const std::size_t end = end_; j < end; j += kWidth) {
      const auto above = hn::SaturatedSub(hn::LoadU(d, h + j), fall);
      const auto gap = hn::Max(hn::SaturatedSub(hn::LoadU(d, e + j), extend), hn::SaturatedSub(above, first));
      const auto paired = hn::SaturatedAdd(Row::shift_in(above, left), hn::LoadU(d, pair_scores + j));
      left = above;
      top = hn::Max(top, paired);
      const auto cells = subject_gaps.apply(hn::Max(paired, gap));
      hn::StoreU(gap, d, e + j);
      hn::StoreU(hn::IfThenElse(hn::Gt(cells, zero), cells, dead), d, h + j);
    }
    // Past the band above, only its last cell's diagonal and gaps along the row can live.
    auto paired = hn::SaturatedAdd(Row::shift_in(dead, left), hn::LoadU(d, pair_scores + j));
    top = hn::Max(top, paired);
    for (; j <= job.subject.size(); j += kWidth, paired = dead) {
      const auto cells = subject_gaps.apply(paired);
      const auto live = hn::Gt(cells, zero);
      if (hn::AllFalse(d, live)) break;
      hn::StoreU(dead, d, e + j);
      hn::StoreU(hn::IfThenElse(live, cells, dead), d, h + j);
    }

    end_ = j;
    while (begin_ < end_ && all_dead(end_ - kWidth)) end_ -= kWidth;
    while (begin_ < end_ && all_dead(begin_)) begin_ += kWidth;
    return hn::GetLane(hn::MaxOfLanes(d, top));
  }

  [[nodiscard]] HWY_INLINE bool all_dead(std::size_t j) const {
    const Row::Tag d;
    return hn::AllFalse(d, hn::Gt(hn::LoadU(d, &scores_[j]), Row::all(0)));
  }

  [[nodiscard]] HWY_INLINE std::size_t find(std::int16_t score, std::size_t from) const {
    const Row::Tag d;
    for (std::size_t j = from;; j += kWidth) {
      const auto lane = hn::FindFirstTrue(d, hn::Eq(hn::LoadU(d, &scores_[j]), Row::all(score)));
      if (lane >= 0) return j + static_cast<std::size_t>(lane);
    }
  }

  void keep_row(std::int32_t floor) {
    const Row::Tag d;
    rows_.push_back(
        {kept_size_, static_cast<std::uint32_t>(begin_), static_cast<std::uint32_t>(end_), floor});
    if (kept_.size() < kept_size_ + end_ - begin_) kept_.resize(2 * (kept_size_ + end_ - begin_));
    const std::int16_t* HWY_RESTRICT from = scores_.data() + begin_;
    std::int16_t* HWY_RESTRICT to = kept_.data() + kept_size_;
    const std::size_t count = end_ - begin_;
    for (std::size_t j = 0; j < count; j += kWidth) hn::StoreU(hn::LoadU(d, from + j), d, to + j);
    kept_size_ += count;
  }

  std::size_t begin_ = 0;  ///< the band of live columns, in whole vectors
  std::size_t end_ = 0;
  std::size_t reach_ = 0;
  std::vector<std::int16_t> scores_;
  std::vector<std::int16_t> query_gaps_;
  std::array<std::vector<std::int16_t>, kMatrixSize> profiles_;
  std::array<std::size_t, kMatrixSize> profiled_{};
  std::vector<KeptRow> rows_;
  std::vector<std::int16_t> kept_;
  std::size_t kept_size_ = 0;
};

Extension extend_in_lanes(const ExtensionJob& job) {
  thread_local Extender extender;
  return extender.run(job);
}

}  // namespace
}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shardblast::kernels::cpu {

HWY_EXPORT(extend_in_lanes);

Extension extend(const ExtensionJob& job) {
  constexpr int kLargestInLanes = 24000;  // leaves 16 bits room for one pair's score
  if (job.x_drop + job.gaps.open + 16 * job.gaps.extend > kLargestInLanes) return reference::extend(job);
  return HWY_DYNAMIC_DISPATCH(extend_in_lanes)(job);
}

}  // namespace shardblast::kernels::cpu
#endif
