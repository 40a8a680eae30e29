// One row of an X-drop extension, in lanes of 8 or 16 bits. A row holds its scores less the lowest that may
// live, so live cells are 0 to x_drop plus one pair's score, however high the alignment's own score climbs.
//
// Cells lie by diagonal. Even and odd diagonals are in separate vectors, which then share one running maximum
// for the gaps along the row.
#if defined(SHARDBLAST_BAND_ROW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHARDBLAST_BAND_ROW_INL
#undef SHARDBLAST_BAND_ROW_INL
#else
#define SHARDBLAST_BAND_ROW_INL
#endif

#include <hwy/highway.h>

#include <limits>

#include "kernels/common/row_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {

/// Twice a vector's width of neighbouring diagonals.
template <class T>
struct Diagonals {
  using Row = RowVectors<T>;
  Row::Vector even;
  Row::Vector odd;

  /// A stored row has `pairs` even diagonals, and then as many odd ones.
  static HWY_INLINE Diagonals load(const T* from, std::ptrdiff_t pairs) {
    return {hn::LoadU(typename Row::Tag(), from), hn::LoadU(typename Row::Tag(), from + pairs)};
  }
  HWY_INLINE void store(T* to, std::ptrdiff_t pairs) const {
    hn::StoreU(even, typename Row::Tag(), to);
    hn::StoreU(odd, typename Row::Tag(), to + pairs);
  }
  [[nodiscard]] HWY_INLINE auto higher() const { return hn::Max(even, odd); }
};

/// Only between stretches of rows does the band narrow. From 64 to 200 rows, blastp's time is the same.
constexpr std::size_t kStretchRows = 128;

/// Rows of scores as tables for byte shuffles. Against kOutside, every row scores the lowest that T holds.
template <class T>
class PairScores {
  using Tag = RowVectors<T>::Tag;
  using Bytes = hn::Repartition<std::uint8_t, Tag>;
  static constexpr int kTableSize = 16;
  static constexpr std::uint8_t kInUpperHalf = 0x80;

 public:
  /// How look_up() wants a subject's letters.
  static Letter code(Letter letter) {
    return letter < kTableSize ? letter : letter - kTableSize + kInUpperHalf;
  }

  HWY_INLINE void prepare(std::size_t table, const ScoreRow& row) {
    const hn::Full128<std::int16_t> words;
    const hn::Full128<std::uint8_t> d;
    for (int b = 0; b < kMatrixSize; b += kTableSize) {
      const auto lowest = hn::Set(words, std::numeric_limits<T>::min());
      const auto inside = hn::FirstN(words, std::min(kOutside - b - kTableSize / 2, kTableSize / 2));
      const auto first = hn::BitCast(d, hn::Max(hn::LoadU(words, &row[b]), lowest));
      const auto second = hn::BitCast(
          d, hn::IfThenElse(inside, hn::Max(hn::LoadU(words, &row[b + kTableSize / 2]), lowest), lowest));
      hn::Store(hn::ConcatEven(d, second, first), d, &tables_[table][0][b]);
      if constexpr (sizeof(T) == 2) hn::Store(hn::ConcatOdd(d, second, first), d, &tables_[table][1][b]);
    }
  }

  [[nodiscard]] HWY_INLINE Diagonals<T> look_up(std::size_t table, const Letter* codes) const {
    const Bytes d;
    if constexpr (sizeof(T) == 1) {
      const auto first = bytes_of(tables_[table][0], hn::LoadU(d, codes));
      const auto second = bytes_of(tables_[table][0], hn::LoadU(d, codes + hn::Lanes(d)));
      return {hn::BitCast(Tag(), hn::ConcatEven(d, second, first)),
              hn::BitCast(Tag(), hn::ConcatOdd(d, second, first))};
    } else {
      alignas(16) static constexpr std::uint8_t kEvenFirst[] = {0, 2, 4, 6, 8, 10, 12, 14,
                                                                1, 3, 5, 7, 9, 11, 13, 15};
      const auto sorted = hn::TableLookupBytes(hn::LoadU(d, codes), hn::LoadDup128(d, kEvenFirst));
      const auto low = bytes_of(tables_[table][0], sorted);
      const auto high = bytes_of(tables_[table][1], sorted);
      return {hn::BitCast(Tag(), hn::InterleaveLower(d, low, high)),
              hn::BitCast(Tag(), hn::InterleaveUpper(d, low, high))};
    }
  }

 private:
  static HWY_INLINE hn::Vec<Bytes> bytes_of(const std::uint8_t* table, hn::Vec<Bytes> codes) {
    const Bytes d;
    return hn::Or(hn::TableLookupBytesOr0(hn::LoadDup128(d, table), codes),
                  hn::TableLookupBytesOr0(hn::LoadDup128(d, table + kTableSize),
                                          hn::Xor(codes, hn::Set(d, kInUpperHalf))));
  }

  /// [table][a score's low or high byte][subject letter]
  alignas(64) std::uint8_t tables_[kStretchRows][sizeof(T)][kMatrixSize];
};

/// Some diagonals of a row.
template <class T>
struct Slice {
  Diagonals<T> cells;
  Diagonals<T> gaps;  ///< the best score from which a gap goes down, at the cost of extending it
};

/// Takes a band's slices from one row to the next, from left to right.
template <class T>
class RowStep {
  using Row = RowVectors<T>;
  using Vector = Row::Vector;

 public:
  static constexpr T kDead = std::numeric_limits<T>::min();

  /// Whether no sum below overflows.
  static bool holds(int x_drop, GapCosts costs, int best_pair) {
    return std::max(x_drop, costs.open) + 2 * best_pair + 2 * Row::kWidth * costs.extend <=
           std::numeric_limits<T>::max();
  }

  HWY_INLINE explicit RowStep(GapCosts costs)
      : open_(Row::all(costs.open)),
        extend_(Row::all(costs.extend)),
        even_ramp_(ramp(costs)),
        odd_ramp_(hn::Add(even_ramp_, extend_)),
        even_cost_(hn::Add(even_ramp_, open_)),
        odd_cost_(hn::Add(odd_ramp_, open_)),
        slice_cost_(Row::all(2 * Row::kWidth * costs.extend)) {}

  /// `rise` is that of the best score, in the row above.
  HWY_INLINE void start_row(Vector rise) {
    rise_ = rise;
    top_ = Row::all(kDead);
    carry_ = Row::all(0);
  }

  /// `gaps_after` are the even gaps of the slice to the right of the one `above`.
  HWY_INLINE Slice<T> next(Slice<T> above, Vector gaps_after, Diagonals<T> scores) {
    // Pairs count from the floor of the row above at first: the rise is slow to find, and so is needed late.
    const Diagonals<T> paired{hn::SaturatedAdd(above.cells.even, scores.even),
                              hn::SaturatedAdd(above.cells.odd, scores.odd)};
    top_ = hn::Max(top_, paired.higher());
    const Vector fall = hn::Add(rise_, extend_);
    const Vector even_gap = hn::SaturatedSub(above.gaps.odd, fall);
    const Vector odd_gap = hn::SaturatedSub(Row::shift_down(above.gaps.even, gaps_after), fall);
    // Only pairs open gaps along the row. A gap down and then one along score as they do in the other order,
    // and the cells on the way score more, so they live too.
    const Vector even_peak = hn::Add(paired.even, even_ramp_);
    const Vector left = Row::highest_to_the_left(hn::Max(even_peak, hn::Add(paired.odd, odd_ramp_)), carry_);
    carry_ = hn::SaturatedSub(carry_, slice_cost_);
    const Vector even = hn::Max(hn::Max(hn::SaturatedSub(paired.even, rise_), even_gap),
                                hn::Sub(left, hn::Add(even_cost_, rise_)));
    const Vector odd = hn::Max(hn::Max(hn::SaturatedSub(paired.odd, rise_), odd_gap),
                               hn::Sub(hn::Max(left, even_peak), hn::Add(odd_cost_, rise_)));
    return {
        {live_or_dead(even), live_or_dead(odd)},
        {hn::Max(even_gap, hn::SaturatedSub(even, open_)), hn::Max(odd_gap, hn::SaturatedSub(odd, open_))}};
  }

  /// The row's best pair, in every lane.
  [[nodiscard]] HWY_INLINE Vector top() const { return hn::SaturatedSub(Row::highest(top_), rise_); }
  /// The score of the cell after the last slice, if that is not negative.
  [[nodiscard]] HWY_INLINE int spill(GapCosts costs) const {
    return hn::GetLane(hn::SaturatedSub(carry_, rise_)) - 1 - costs.open;
  }

 private:
  /// 1 + diagonal * extend, for the even diagonals. Bytes cannot be multiplied, but none carries into the
  /// next.
  static HWY_INLINE Vector ramp(GapCosts costs) {
    const typename Row::Tag d;
    const hn::Repartition<std::uint16_t, decltype(d)> words;
    const auto steps = hn::Mul(hn::BitCast(words, hn::Iota(d, 0)), hn::Set(words, 2 * costs.extend));
    return hn::Add(hn::BitCast(d, steps), Row::all(1));
  }

  /// As an unsigned number, kDead is the least of the negative ones.
  static HWY_INLINE Vector live_or_dead(Vector cells) {
    const hn::RebindToUnsigned<typename Row::Tag> d;
    return hn::BitCast(typename Row::Tag(), hn::Min(hn::BitCast(d, cells), hn::BitCast(d, Row::all(kDead))));
  }

  Vector open_;
  Vector extend_;
  Vector even_ramp_;
  Vector odd_ramp_;
  Vector even_cost_;
  Vector odd_cost_;
  Vector slice_cost_;
  Vector rise_ = open_;
  Vector top_ = open_;
  Vector carry_ = open_;  ///< the running maximum of 1 + score + diagonal * extend
};

}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
