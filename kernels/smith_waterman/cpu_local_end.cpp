// Smith-Waterman for one pair, a subject letter a row, in the narrowest lanes that hold the score. Each lane
// has a run of the query (Farrar, 2007). Gaps that cross from run to run come from one running maximum for
// each row, and join the cells as the next row reads them.
#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "kernels/smith_waterman/contract.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/smith_waterman/cpu_local_end.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/row_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {
namespace {

template <class T>
class StripedSearch {
  using Row = RowVectors<T>;
  using Vector = Row::Vector;
  static constexpr std::size_t kWidth = Row::kWidth;
  /// Narrow cells count from their lowest value, so that saturating is also the clamp at zero.
  static constexpr bool kSaturates = sizeof(T) < 4;
  static constexpr int kZero = kSaturates ? std::numeric_limits<T>::min() : 0;
  static constexpr int kLargest = kSaturates ? std::numeric_limits<T>::max() : 1 << 30;

 public:
  StripedSearch(const Profile& query, GapCosts costs)
      : query_(query),
        costs_(costs),
        run_(divide_up(query.size(), kWidth)),
        columns_(run_ * kWidth),
        letters_(columns_, kOutside),
        cells_(hwy::AllocateAligned<T>((3 + kMatrixSize) * columns_)) {
    std::fill_n(cells_.get(), 2 * columns_, kZero);
    for (std::size_t lane = 0, i = 0; i < query.size(); ++lane) {
      for (std::size_t at = lane; at < columns_ && i < query.size(); at += kWidth)
        letters_[at] = query.letters[i++];
    }
  }

  /// Nothing if the lanes are too narrow.
  HWY_NOINLINE std::optional<LocalEnd> find(Letters subject, std::int32_t known_score) {
    if (costs_.first() > kLargest) return std::nullopt;
    for (const Letter letter : subject) {
      if (profiles_[letter] != nullptr) continue;
      T* scores = &cells_[(3 + letter) * columns_];
      if (!(query_.rows.are_by_position() ? stripe_rows(letter, scores) : stripe_letters(letter, scores)))
        return std::nullopt;
      profiles_[letter] = scores;
    }
    // A call in the loop below would push its vectors out of the registers.
    const typename Row::Tag d;
    T* best_row = &cells_[2 * columns_];
    LocalEnd best;
    Vector entering = Row::all(kZero);
    for (std::uint32_t j = 0; j < subject.size() && best.score < known_score; ++j) {
      const auto [top, leaving] = next_row(profiles_[subject[j]], entering);
      entering = spread(Row::template shift_up<1>(leaving, Row::all(kZero)));
      if (hn::AllFalse(d, hn::Gt(top, Row::all(best.score + kZero)))) continue;
      const int cell = hn::GetLane(Row::highest(top));
      if (cell >= kLargest) return std::nullopt;
      best = {cell - kZero, 0, j + 1};
      for (std::size_t at = 0; at < columns_; at += kWidth)
        hn::Store(hn::Load(d, &cells_[at]), d, best_row + at);
    }
    if (best.score > 0) best.query_end = first_letter_with(best.score + kZero, best_row) + 1;
    return best;
  }

 private:
  static HWY_INLINE Vector add(Vector a, Vector b) {
    if constexpr (kSaturates) {
      return hn::SaturatedAdd(a, b);
    } else {
      return hn::Max(hn::Add(a, b), Row::all(0));
    }
  }

  /// These lay out the query's scores against a letter. False if one does not fit.
  bool stripe_rows(Letter letter, T* scores) const {
    std::fill_n(scores, columns_, -kLargest);
    for (std::size_t lane = 0, i = 0; i < query_.size(); ++lane) {
      for (std::size_t at = lane; at < columns_ && i < query_.size(); at += kWidth, ++i) {
        scores[at] = static_cast<T>(query_[i][letter]);
        if (scores[at] != query_[i][letter]) return false;
      }
    }
    return true;
  }

  bool stripe_letters(Letter letter, T* HWY_RESTRICT scores) const {
    const std::span<const ScoreRow> matrix = query_.rows.all();
    alignas(16) T column[kMatrixSize];
    for (int a = 0; a < kOutside; ++a) {
      column[a] = static_cast<T>(matrix[a][letter]);
      if (column[a] != matrix[a][letter]) return false;
    }
    column[kOutside] = -kLargest;
    const Letter* letters = letters_.data();
    if constexpr (sizeof(T) == 1) {
      const typename Row::Tag d;
      for (std::size_t at = 0; at < columns_; at += kWidth) {
        const Vector whole = hn::BitCast(d, hn::LoadU(hn::RebindToUnsigned<decltype(d)>(), letters + at));
        const Vector index = hn::And(whole, Row::all(15));
        hn::Store(hn::IfThenElse(hn::Eq(whole, index), hn::TableLookupBytes(hn::LoadDup128(d, column), index),
                                 hn::TableLookupBytes(hn::LoadDup128(d, column + 16), index)),
                  d, scores + at);
      }
    } else {
      std::transform(letters, letters + columns_, scores, [&](Letter a) { return column[a]; });
    }
    return true;
  }

  /// Less the cost of extending a gap by so many letters, which may be more than a lane holds.
  [[nodiscard]] HWY_INLINE Vector extended(Vector gaps, std::size_t letters) const {
    const std::size_t cost = letters * costs_.extend;
    const std::size_t part = std::min<std::size_t>(cost, kLargest);
    if (cost > std::size_t{2} * kLargest) return Row::all(kZero);
    return add(add(gaps, Row::all(-static_cast<int>(part))), Row::all(-static_cast<int>(cost - part)));
  }

  /// Lets the gap that enters each run go on into the later ones.
  template <int kPlaces = 1>
  [[nodiscard]] HWY_INLINE Vector spread(Vector gaps) const {
    if constexpr (kPlaces < Row::kWidth) {
      const Vector moved = extended(Row::template shift_up<kPlaces>(gaps, Row::all(kZero)), kPlaces * run_);
      if (hn::AllFalse(typename Row::Tag(), hn::Gt(moved, gaps))) return gaps;
      return spread<2 * kPlaces>(hn::Max(gaps, moved));
    } else {
      return gaps;
    }
  }

  struct RowEnd {
    Vector top;      ///< each run's best pair
    Vector leaving;  ///< the gap that goes on from each run
  };

  /// `entering` is the gap that reaches each run's first cell.
  HWY_INLINE RowEnd next_row(const T* HWY_RESTRICT pair_scores, Vector entering) {
    const typename Row::Tag d;
    const std::size_t columns = columns_;
    T* HWY_RESTRICT h = cells_.get();
    T* HWY_RESTRICT e = h + columns;
    const Vector zero = Row::all(kZero);
    const Vector first = Row::all(-costs_.first());
    const Vector extend = Row::all(-costs_.extend);
    const Vector last = hn::Max(hn::Load(d, h + columns - kWidth), extended(entering, run_ - 1));
    Vector diagonal = Row::template shift_up<1>(last, zero);
    Vector query_gap = zero;
    Vector top = zero;
    for (std::size_t at = 0; at < columns; at += kWidth) {
      const Vector paired = add(diagonal, hn::Load(d, pair_scores + at));
      diagonal = hn::Max(hn::Load(d, h + at), entering);
      entering = add(entering, extend);
      top = hn::Max(top, paired);
      // No gap down opens from a gap along the row: the two in the other order score the same.
      const Vector subject_gap = hn::Load(d, e + at);
      const Vector cell = hn::Max(paired, subject_gap);
      hn::Store(hn::Max(cell, query_gap), d, h + at);
      const Vector opened = add(cell, first);
      hn::Store(hn::Max(add(subject_gap, extend), opened), d, e + at);
      query_gap = hn::Max(add(query_gap, extend), opened);
    }
    return {top, query_gap};
  }

  [[nodiscard]] std::uint32_t first_letter_with(int cell, const T* row) const {
    const typename Row::Tag d;
    std::size_t first = columns_;
    for (std::size_t step = 0; step < run_; ++step) {
      const auto lane = hn::FindFirstTrue(d, hn::Eq(hn::Load(d, row + step * kWidth), Row::all(cell)));
      if (lane >= 0) first = std::min(first, lane * run_ + step);
    }
    return static_cast<std::uint32_t>(first);
  }

  Profile query_;
  GapCosts costs_;
  std::size_t run_;
  std::size_t columns_;
  std::vector<Letter> letters_;
  hwy::AlignedFreeUniquePtr<T[]> cells_;  ///< the last row, its gaps, the best row, and each letter's scores
  const T* profiles_[kMatrixSize] = {};
};

LocalEnd find_end(const Profile& query, Letters subject, GapCosts gaps, std::int32_t known_score) {
  if (query.letters.empty()) return {};
  std::optional<LocalEnd> end;
  if (known_score < UINT8_MAX) end = StripedSearch<std::int8_t>(query, gaps).find(subject, known_score);
  if (!end) end = StripedSearch<std::int16_t>(query, gaps).find(subject, known_score);
  if (!end) end = StripedSearch<std::int32_t>(query, gaps).find(subject, known_score);
  return end.value();
}

}  // namespace
}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shardblast::kernels::cpu {

HWY_EXPORT(find_end);

LocalEnd find_local_end(const Profile& query, Letters subject, GapCosts gaps, std::int32_t known_score) {
  return HWY_DYNAMIC_DISPATCH(find_end)(query, subject, gaps, known_score);
}

}  // namespace shardblast::kernels::cpu
#endif
