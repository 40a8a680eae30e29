// Subject letters as the sparse operand of a matrix product, which mma.sp and wgmma.sp lay out alike.
//
// A row is one block: 8 positions of 24 one-hot letters, in three planes of 8 letters. One product takes a
// plane, with position p and letter l at 8 p + l. A quad of threads holds rows r and r + 8.
#pragma once

#include <cstdint>

#include "kernels/block_filter.hpp"

namespace shardblast::kernels::cuda {

inline constexpr unsigned kPlanes = kFilterLetters / 8;

/// Bits 3-6 shift the one-hot byte to its place among the planes; bit 0 chooses the 2:4 index pair. Padding
/// falls in a fourth plane, which is never multiplied.
__device__ constexpr std::uint8_t one_hot_code(Letter subject_letter) {
  const int letter = fold_letter(subject_letter);
  const int byte = (letter >> 2 & 1) * 2 + (letter & 1);
  return static_cast<std::uint8_t>(((letter >> 3) * 4 + byte) * 8 + (letter >> 1 & 1));
}

/// A thread's share of the operand.
struct OneHotBlock {
  std::uint32_t planes[kPlanes][4];
  std::uint32_t sparsity;
};

/// `words` are the codes of positions 0-3 of rows r and r + 8, then those of positions 4-7. `own` is the one
/// at this thread's place in its quad. `One` is the byte that stands for 1.
template <unsigned One>
__device__ __forceinline__ OneHotBlock one_hot_block(const std::uint32_t (&words)[4], std::uint32_t own) {
  OneHotBlock block;
  block.sparsity = 0x44444444U + (own & 0x01010101U) * 0xAAU;
#pragma unroll
  for (unsigned r = 0; r < 4; ++r) {
    const std::uint32_t shift = words[r] >> 8 * (threadIdx.x % 4) & 0x78;
#pragma unroll
    for (unsigned plane = 0; plane < kPlanes; ++plane) {
      // Unlike <<, shl gives 0 for shifts past 31, which is every other plane.
      asm("shl.b32 %0, %1, %2;" : "=r"(block.planes[plane][r]) : "n"(One), "r"(shift - 32 * plane));
    }
  }
  return block;
}

}  // namespace shardblast::kernels::cuda
