// Steps across the lanes of a vector, which Highway offers only within each block of 16 bytes.
// Compiled once for each instruction set, hence Highway's toggling include guard.
#if defined(SHARDBLAST_ROW_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SHARDBLAST_ROW_VECTORS_INL
#undef SHARDBLAST_ROW_VECTORS_INL
#else
#define SHARDBLAST_ROW_VECTORS_INL
#endif

#include <hwy/highway.h>
#include <tbb/cache_aligned_allocator.h>

#include <vector>

#include "kernels/alphabet.hpp"

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Stands for the letters past a sequence's end.
constexpr Letter kOutside = kMatrixSize - 1;

template <class T>
using AlignedVector = std::vector<T, tbb::cache_aligned_allocator<T>>;

/// At most two blocks: shifts cross further blocks slowly, and X-drop bands are narrow.
template <class T>
struct RowVectors {
  using Tag = hn::CappedTag<T, 32 / sizeof(T)>;
  using Vector = hn::Vec<Tag>;
  static constexpr int kWidth = hn::MaxLanes(Tag());
  static constexpr int kBlockLanes = 16 / sizeof(T);
  static constexpr int kBlocks = kWidth / kBlockLanes;

  static HWY_INLINE Vector all(int value) { return hn::Set(Tag(), static_cast<T>(value)); }

  static HWY_INLINE Vector swap_blocks(Vector vector) {
    if constexpr (kBlocks == 2) vector = hn::ConcatLowerUpper(Tag(), vector, vector);
    return vector;
  }

  /// Moves the lanes so many places up, a block at most, and `fill`, whose lanes are equal, into the lowest.
  template <int kPlaces>
  static HWY_INLINE Vector shift_up(Vector vector, Vector fill) {
    if constexpr (kBlocks == 2) fill = hn::ConcatLowerLower(Tag(), vector, fill);
    if constexpr (kPlaces == kBlockLanes) {
      return fill;
    } else {
      return hn::CombineShiftRightLanes<kBlockLanes - kPlaces>(Tag(), vector, fill);
    }
  }

  /// Each lane's right neighbour.
  static HWY_INLINE Vector shift_down(Vector current, Vector right) {
    if constexpr (kBlocks == 2) right = hn::ConcatLowerUpper(Tag(), right, current);
    return hn::CombineShiftRightLanes<1>(Tag(), right, current);
  }

  /// The highest lane, in every lane.
  template <int kPlaces = kBlockLanes / 2>
  static HWY_INLINE Vector highest(Vector vector) {
    if constexpr (kPlaces == 0) {
      return hn::Max(vector, swap_blocks(vector));
    } else {
      return highest<kPlaces / 2>(
          hn::Max(vector, hn::CombineShiftRightLanes<kPlaces>(Tag(), vector, vector)));
    }
  }

  /// The highest of `carry` and the lanes to each lane's left; `carry` then takes in all the lanes. Only
  /// positive results are exact.
  static HWY_INLINE Vector highest_to_the_left(Vector vector, Vector& carry) {
    const Tag d;
    vector = hn::Max(vector, hn::ShiftLeftLanes<1>(d, vector));
    vector = hn::Max(vector, hn::ShiftLeftLanes<2>(d, vector));
    vector = hn::Max(vector, hn::ShiftLeftLanes<4>(d, vector));
    if constexpr (kBlockLanes > 8) vector = hn::Max(vector, hn::ShiftLeftLanes<8>(d, vector));
    Vector left = hn::Max(hn::ShiftLeftLanes<1>(d, vector), carry);
    const Vector totals = last_of_each_block(vector);
    carry = hn::Max(carry, hn::Max(totals, swap_blocks(totals)));
    if constexpr (kBlocks == 2) left = hn::Max(left, hn::ConcatLowerLower(d, totals, hn::Zero(d)));
    return left;
  }

  /// A bit for each lane that is not negative.
  static HWY_INLINE std::uint64_t natural_lanes(Vector vector) {
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(Tag(), hn::Gt(vector, all(-1)), bytes);
    std::uint64_t bits = 0;
    for (int at = 0; at < divide_up(kWidth, 8); ++at) bits |= std::uint64_t{bytes[at]} << 8 * at;
    return bits;
  }

 private:
  static HWY_INLINE Vector last_of_each_block(Vector vector) {
    return hn::TableLookupBytes(vector, all(sizeof(T) == 1 ? 0x0F : 0x0F0E));
  }
};

}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
