// The operands of the filter's sparse matrix product, which mma.sp and wgmma.sp lay out alike.
//
// A row is one block: 8 positions of 24 one-hot letters, in three planes of 8 letters. One product takes a
// plane, with position p and letter l at 8 p + l. A quad of threads holds rows r and r + 8.
#pragma once

#include <cstdint>

#include "kernels/block_filter/contract.hpp"
#include "kernels/common/cuda/launch.cuh"

namespace shardblast::kernels::cuda {

inline constexpr unsigned kPlanes = kFilterLetters / 8;

/// The first or second row of a thread, among those of its group.
__device__ constexpr unsigned row_of(unsigned thread, unsigned half) {
  return thread / kWarp * 16 + thread % kWarp / 4 + half * 8;
}

inline constexpr std::uint32_t kShiftBits = 0x78787878;
inline constexpr std::uint32_t kIndexBits = 0x01010101;

/// Bits 3-6 shift the one-hot byte to its place among the planes; bit 0 chooses the 2:4 index pair. Padding
/// falls in a fourth plane, which is never multiplied.
__device__ constexpr std::uint8_t one_hot_code(Letter subject_letter) {
  const int letter = fold_letter(subject_letter);
  const int byte = (letter >> 2 & 1) * 2 + (letter & 1);
  return static_cast<std::uint8_t>(((letter >> 3) * 4 + byte) * 8 + (letter >> 1 & 1));
}

/// The threads of a quad bring the codes of positions 0-3 of rows r and r + 8, then those of positions 4-7.
/// Each keeps its own index bits, and gets the shifts of its place in all four.
__device__ __forceinline__ std::uint32_t share_codes(std::uint32_t own) {
  std::uint32_t shifts = 0;
#pragma unroll
  for (int member = 0; member < 4; ++member)
    shifts |= (__shfl_sync(kAllLanes, own, member, 4) >> 8 * (threadIdx.x % 4) & 0xff) << 8 * member;
  return (shifts & kShiftBits) | (own & kIndexBits);
}

/// A thread's share of the operand.
struct OneHotBlock {
  std::uint32_t planes[kPlanes][4];
  std::uint32_t sparsity;
};

/// `codes` is from share_codes(). `One` is the byte of the one-hot value.
template <unsigned One>
__device__ __forceinline__ OneHotBlock one_hot_block(std::uint32_t codes) {
  OneHotBlock block;
  block.sparsity = 0x44444444U + (codes & kIndexBits) * 0xAAU;
#pragma unroll
  for (unsigned r = 0; r < 4; ++r) {
#pragma unroll
    for (unsigned plane = 0; plane < kPlanes; ++plane) {
      const std::uint32_t shift = __dp4a(codes & kShiftBits, 1U << 8 * r, 0 - 32 * plane);
      // Unlike <<, shl gives 0 for shifts past 31, which is every other plane.
      asm("shl.b32 %0, %1, %2;" : "=r"(block.planes[plane][r]) : "n"(One), "r"(shift));
    }
  }
  return block;
}

/// The dense operand, in shared memory. An entry is one plane's scores for two neighbouring query positions,
/// so column n is entries n, n + 2, n + 4 and n + 6, and the columns share them.
template <class P>
struct PairedProfile {
  static constexpr unsigned kPlaneEntries = P::kPositions;
  static constexpr unsigned kEntries = kPlanes * kPlaneEntries;

  /// The caller's barrier completes it.
  static __device__ void build(const JoinedRows& profiles, std::uint32_t panel, uint4* entries) {
#pragma unroll 4
    for (unsigned at = threadIdx.x; at < kEntries; at += blockDim.x) {
      const unsigned position = panel * P::kPositions + min(at % kPlaneEntries, kPlaneEntries - 2);
      const uint2 first = reinterpret_cast<const uint2*>(&profiles[position])[at / kPlaneEntries];
      const uint2 second = reinterpret_cast<const uint2*>(&profiles[position + 1])[at / kPlaneEntries];
      entries[at] = {first.x, first.y, second.x, second.y};
    }
  }
};

}  // namespace shardblast::kernels::cuda
