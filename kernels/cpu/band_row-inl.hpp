// One row of an X-drop extension, in 16-bit lanes. A row holds its scores less the lowest that may live, so
// live cells are 0 to x_drop plus one pair's score, however high the alignment's own score climbs.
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

#include "kernels/cpu/row_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE::band {

using Row = RowVectors<std::int16_t>;
using Vector = Row::Vector;
constexpr std::ptrdiff_t kWidth = Row::kWidth;
constexpr std::int16_t kDead = INT16_MIN;
/// Stands for the letters past a subject's end.
constexpr Letter kOutside = kMatrixSize - 1;

/// Twice kWidth neighbouring diagonals.
struct Diagonals {
  Vector even;
  Vector odd;

  /// A stored row has `pairs` even diagonals, and then as many odd ones.
  static HWY_INLINE Diagonals load(const std::int16_t* even, std::ptrdiff_t pairs) {
    return {hn::LoadU(Row::Tag(), even), hn::LoadU(Row::Tag(), even + pairs)};
  }
  HWY_INLINE void store(std::int16_t* to, std::ptrdiff_t pairs) const {
    hn::StoreU(even, Row::Tag(), to);
    hn::StoreU(odd, Row::Tag(), to + pairs);
  }
  [[nodiscard]] HWY_INLINE Vector higher() const { return hn::Max(even, odd); }
};

/// Looks up one query letter's scores against the subject's letters, which are given as code() makes them.
class PairScores {
  using Bytes = hn::Repartition<std::uint8_t, Row::Tag>;
  static constexpr std::uint8_t kInUpperHalf = 0x80;

 public:
  static Letter code(Letter letter) { return letter < 16 ? letter : letter - 16 + kInUpperHalf; }

  /// Puts the scores' low bytes before their high bytes.
  static HWY_INLINE void prepare(std::int16_t* row) {
    std::uint8_t bytes[2 * kMatrixSize];
    for (int b = 0; b < kMatrixSize; ++b) {
      bytes[b] = static_cast<std::uint8_t>(row[b]);
      bytes[kMatrixSize + b] = static_cast<std::uint8_t>(row[b] >> 8);
    }
    hwy::CopyBytes<sizeof bytes>(bytes, row);
  }

  HWY_INLINE explicit PairScores(const std::int16_t* row)
      : parts_{part(row), part(row + 8), part(row + 16), part(row + 24)} {}

  HWY_INLINE Diagonals operator()(const Letter* codes) const {
    alignas(16) static constexpr std::uint8_t kEvenFirst[] = {0, 2, 4, 6, 8, 10, 12, 14,
                                                              1, 3, 5, 7, 9, 11, 13, 15};
    const Bytes d;
    const auto lower = hn::TableLookupBytes(hn::LoadU(d, codes), hn::LoadDup128(d, kEvenFirst));
    const auto upper = hn::Xor(lower, hn::Set(d, kInUpperHalf));
    const auto low =
        hn::Or(hn::TableLookupBytesOr0(parts_[0], lower), hn::TableLookupBytesOr0(parts_[1], upper));
    const auto high =
        hn::Or(hn::TableLookupBytesOr0(parts_[2], lower), hn::TableLookupBytesOr0(parts_[3], upper));
    return {hn::BitCast(Row::Tag(), hn::InterleaveLower(d, low, high)),
            hn::BitCast(Row::Tag(), hn::InterleaveUpper(d, low, high))};
  }

 private:
  static HWY_INLINE hn::Vec<Bytes> part(const std::int16_t* bytes) {
    return hn::BitCast(Bytes(), hn::LoadDup128(Row::Tag(), bytes));
  }

  hn::Vec<Bytes> parts_[4];
};

/// Some diagonals of a row.
struct Slice {
  Diagonals cells;
  Diagonals gaps;  ///< the best score from which a gap goes down, at the cost of extending it
};

/// Takes a band's slices from one row to the next, from left to right.
class RowStep {
 public:
  HWY_INLINE explicit RowStep(GapCosts costs)
      : open_(Row::all(costs.open)),
        extend_(Row::all(costs.extend)),
        even_ramp_(hn::Add(hn::Mul(hn::Iota(Row::Tag(), 0), Row::all(2 * costs.extend)), Row::all(1))),
        odd_ramp_(hn::Add(even_ramp_, extend_)),
        even_cost_(hn::Add(even_ramp_, open_)),
        odd_cost_(hn::Add(odd_ramp_, open_)),
        slice_cost_(Row::all(2 * kWidth * costs.extend)) {}

  /// `rise` is that of the best score, in the row above.
  HWY_INLINE void start_row(Vector rise) {
    rise_ = rise;
    top_ = Row::all(kDead);
    carry_ = Row::all(0);
  }

  /// `gaps_after` are the even gaps of the slice to the right of the one `above`.
  HWY_INLINE Slice next(Slice above, Vector gaps_after, Diagonals scores) {
    // Pairs count from the floor of the row above at first: the rise is slow to find, and so is needed late.
    const Diagonals paired{hn::SaturatedAdd(above.cells.even, scores.even),
                           hn::SaturatedAdd(above.cells.odd, scores.odd)};
    top_ = hn::Max(top_, paired.higher());
    const Vector fall = hn::Add(rise_, extend_);
    const Vector even_gap = hn::SaturatedSub(above.gaps.odd, fall);
    const Vector odd_gap = hn::SaturatedSub(Row::shift_down(above.gaps.even, gaps_after), fall);
    // Only pairs open gaps along the row. A gap down and then one along score as they do in the other order,
    // and the cells on the way score more, so they live too.
    const Vector even_peak = hn::Add(paired.even, even_ramp_);
    const Vector left = Row::highest_to_the_left(hn::Max(even_peak, hn::Add(paired.odd, odd_ramp_)), carry_);
    carry_ = hn::Sub(carry_, slice_cost_);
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
    return hn::GetLane(hn::Sub(carry_, rise_)) - 1 - costs.open;
  }

 private:
  /// As an unsigned number, kDead is the least of the negative ones.
  static HWY_INLINE Vector live_or_dead(Vector cells) {
    const hn::RebindToUnsigned<Row::Tag> d;
    return hn::BitCast(Row::Tag(), hn::Min(hn::BitCast(d, cells), hn::BitCast(d, Row::all(kDead))));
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

}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE::band
HWY_AFTER_NAMESPACE();

#endif
