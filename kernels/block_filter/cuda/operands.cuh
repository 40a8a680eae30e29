// The operands of the filter's sparse matrix product, which mma.sp and wgmma.sp lay out alike.
//
// A row is one block: 8 positions of 16 slots, in two planes of 8. A letter is 1 in its slot, or 1 and -1 in
// those of its sum. One product takes a plane, with position p and slot l at 8 p + l. A quad of threads holds
// rows r and r + 8.
#pragma once

#include <cstdint>

#include "kernels/block_filter/cuda/common.cuh"

namespace shardblast::kernels::cuda {

inline constexpr unsigned kPlanes = kFilterSlots / 8;

/// The first or second row of a thread, among those of its group.
__device__ constexpr unsigned row_of(unsigned thread, unsigned half) {
  return thread / kWarp * 16 + thread % kWarp / 4 + half * 8;
}

/// A letter as the sparse operand holds it: either the even pairs of slots or the odd ones.
struct SparseLetter {
  std::uint32_t signs;  ///< a nibble for each slot that is held: 1 for 1, and 2 for -1
  bool has_odd_pairs;
};

inline constexpr auto kSparseLetters = [] {
  std::array<SparseLetter, kWarp> letters{};
  const auto enter = [&](char letter, std::string_view terms, std::uint32_t sign) {
    SparseLetter& sparse = letters[kFilterSymbols.find(letter)];
    for (const char term : terms) {
      const std::size_t slot = kFilterSymbols.find(term);
      sparse = {sparse.signs | sign << 4 * (slot / 4 * 2 + slot % 2), slot / 2 % 2 == 1};
    }
  };
  for (int slot = 0; slot < kFilterSlots; ++slot)
    enter(kFilterSymbols[slot], kFilterSymbols.substr(slot, 1), 1);
  for (const LetterSum& sum : kResidueSums) {
    enter(sum.letter, sum.added, 1);
    enter(sum.letter, sum.subtracted, 2);
  }
  enter(kStopSum.letter, kStopSum.added, 1);
  return letters;
}();

__device__ __forceinline__ SparseLetter sparse_letter(unsigned folded) {
  static constexpr auto kOnDevice = kSparseLetters;
  return reinterpret_cast<const SparseLetter*>(&kOnDevice)[folded];
}

/// A code is a byte: the folded letter, and above it SparseLetter::has_odd_pairs.
inline constexpr unsigned kPairsBit = 5;
inline constexpr std::uint32_t kLowBits = 0x01010101;
inline constexpr std::uint32_t kPairsBits = kLowBits << kPairsBit;

__device__ __forceinline__ std::uint8_t code_of(Letter subject_letter) {
  const unsigned folded = fold_letter(subject_letter);
  return static_cast<std::uint8_t>(folded | unsigned{sparse_letter(folded).has_odd_pairs} << kPairsBit);
}

/// The threads of a quad bring the codes of positions 0-3 of rows r and r + 8, then those of positions 4-7.
/// Each keeps its own bits for the pairs, and gets the letters of its place in all four.
__device__ __forceinline__ std::uint32_t share_codes(std::uint32_t own) {
  std::uint32_t letters = 0;
#pragma unroll
  for (int member = 0; member < 4; ++member)
    letters |= (__shfl_sync(kAllLanes, own, member, 4) >> 8 * (threadIdx.x % 4) & 0xff) << 8 * member;
  return (letters & ~kPairsBits) | (own & kPairsBits);
}

/// A thread's share of the operand.
struct LetterBlock {
  std::uint32_t planes[kPlanes][4];
  std::uint32_t sparsity;
};

/// Each lane of a warp keeps one letter. The parameters are the bytes for 1 and -1.
template <unsigned Plus, unsigned Minus>
class LetterTable {
 public:
  /// `codes` is from share_codes(). With the whole warp.
  [[nodiscard]] __device__ __forceinline__ LetterBlock block_of(std::uint32_t codes) const {
    LetterBlock block;
    block.sparsity = 0x44444444U + (codes >> kPairsBit & kLowBits) * 0xAAU;
#pragma unroll
    for (unsigned r = 0; r < 4; ++r) {
      // A shuffle takes its lane modulo 32.
      const std::uint32_t signs = __shfl_sync(kAllLanes, signs_, static_cast<int>(codes >> 8 * r));
#pragma unroll
      for (unsigned plane = 0; plane < kPlanes; ++plane) {
        // __byte_perm() would mask the selector first.
        asm("prmt.b32 %0, %1, 0, %2;"
            : "=r"(block.planes[plane][r])
            : "r"(Plus << 8 | Minus << 16), "r"(signs >> 16 * plane));
      }
    }
    return block;
  }

 private:
  std::uint32_t signs_ = sparse_letter(threadIdx.x % kWarp).signs;
};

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
