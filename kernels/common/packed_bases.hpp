// DNA at two bits a base: A, C, G, T are 0 to 3, and earlier bases lie in lower bits.
#pragma once

#include <bit>
#include <cstdint>

#include "kernels/alphabet.hpp"

namespace shardblast::kernels {

inline constexpr std::uint32_t kWordBases = 32;
/// A set of a word's bases is a mask of their lower bits.
inline constexpr std::uint64_t kEveryBase = 0x5555555555555555;

SHARDBLAST_HOST_DEVICE constexpr std::uint64_t first_bases(std::uint32_t count) {
  return count >= kWordBases ? kEveryBase : kEveryBase & ((std::uint64_t{1} << 2 * count) - 1);
}

/// The 32 bases from `offset` on, of the 64 in two words.
SHARDBLAST_HOST_DEVICE constexpr std::uint64_t slide(std::uint64_t first, std::uint64_t second,
                                                     std::uint32_t offset) {
  return first >> 2 * offset | second << 1 << (63 - 2 * offset);
}

/// Bases before the first of a set: 32 if it is empty.
SHARDBLAST_HOST_DEVICE inline std::uint32_t count_before(std::uint64_t set) {
#ifdef __CUDA_ARCH__
  return static_cast<std::uint32_t>(__clzll(static_cast<long long>(__brevll(set)))) / 2;
#else
  return static_cast<std::uint32_t>(std::countr_zero(set)) / 2;
#endif
}

/// Bases after the last of a set: 32 if it is empty.
SHARDBLAST_HOST_DEVICE inline std::uint32_t count_after(std::uint64_t set) {
#ifdef __CUDA_ARCH__
  return static_cast<std::uint32_t>(__clzll(static_cast<long long>(set))) / 2;
#else
  return static_cast<std::uint32_t>(std::countl_zero(set)) / 2;
#endif
}

/// The last base first.
SHARDBLAST_HOST_DEVICE inline std::uint64_t reverse_bases(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  word = __brevll(word);
  return (word >> 1 & kEveryBase) | (word & kEveryBase) << 1;
#else
  word = __builtin_bswap64(word);
  word = (word >> 4 & 0x0F0F0F0F0F0F0F0F) | (word & 0x0F0F0F0F0F0F0F0F) << 4;
  return (word >> 2 & 0x3333333333333333) | (word & 0x3333333333333333) << 2;
#endif
}

/// Words that hold a sequence from position `first` on, which is a multiple of 32.
struct PackedBases {
  const std::uint64_t* words;
  std::uint32_t first = 0;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint64_t at(std::uint32_t position) const {
    const std::uint64_t* word = words + (position - first) / kWordBases;
    return slide(word[0], word[1], position % kWordBases);
  }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE Letter base(std::uint32_t position) const {
    return words[(position - first) / kWordBases] >> 2 * (position % kWordBases) & 3;
  }
};

}  // namespace shardblast::kernels
