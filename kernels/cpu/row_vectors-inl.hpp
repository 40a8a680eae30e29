// Steps along a row of an alignment matrix, for kernels that hold neighbouring columns in one vector.
// Compiled once for each instruction set, hence Highway's toggling include guard.
#if defined(SHARDBLAST_ROW_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHARDBLAST_ROW_VECTORS_INL
#undef SHARDBLAST_ROW_VECTORS_INL
#else
#define SHARDBLAST_ROW_VECTORS_INL
#endif

#include <hwy/highway.h>

#include "kernels/scoring.hpp"

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// At most two 16-byte blocks: shifts cross further blocks slowly, and X-drop bands are narrow.
template <class T>
struct RowVectors {
  using Tag = hn::CappedTag<T, 32 / sizeof(T)>;
  using Vector = hn::Vec<Tag>;
  static constexpr int kWidth = hn::MaxLanes(Tag());
  static constexpr int kBlockLanes = 16 / sizeof(T);

  static HWY_INLINE Vector all(int value) { return hn::Set(Tag(), static_cast<T>(value)); }

  /// The blocks one place to the left of `current`'s.
  static HWY_INLINE Vector blocks_before(Vector current, Vector left) {
    if constexpr (kWidth == kBlockLanes) {
      return left;
    } else {
      return hn::ConcatLowerUpper(Tag(), current, left);
    }
  }

  /// Each lane's left neighbour.
  static HWY_INLINE Vector shift_in(Vector current, Vector left) {
    return hn::CombineShiftRightLanes<kBlockLanes - 1>(Tag(), current, blocks_before(current, left));
  }

  /// Gaps along the row, as a running maximum of score + column * extend. Only positive results are exact.
  class Gaps {
   public:
    HWY_INLINE explicit Gaps(GapCosts costs)
        : ramp_(hn::Mul(hn::Iota(Tag(), 0), all(costs.extend))),
          cost_(hn::Add(ramp_, all(costs.open))),
          vector_cost_(all(kWidth * costs.extend)),
          carry_(all(0)) {}

    HWY_INLINE void start_row() { carry_ = all(0); }

    /// The row's next vector of cells, given their scores without such gaps.
    HWY_INLINE Vector apply(Vector cells) {
      const Tag d;
      Vector peak = hn::Add(cells, ramp_);
      peak = hn::Max(peak, hn::ShiftLeftLanes<1>(d, peak));
      peak = hn::Max(peak, hn::ShiftLeftLanes<2>(d, peak));
      if constexpr (kBlockLanes > 4) peak = hn::Max(peak, hn::ShiftLeftLanes<4>(d, peak));
      Vector total = hn::Broadcast<kBlockLanes - 1>(peak);
      if constexpr (kWidth > kBlockLanes) {
        peak = hn::Max(peak, hn::ConcatLowerLower(d, total, all(0)));
        total = hn::Max(total, hn::ConcatLowerUpper(d, total, total));
      }
      peak = hn::Max(peak, carry_);
      carry_ = hn::Sub(hn::Max(total, carry_), vector_cost_);
      return hn::Max(cells, hn::Sub(peak, cost_));
    }

   private:
    Vector ramp_;
    Vector cost_;
    Vector vector_cost_;
    Vector carry_;
  };
};

}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
