// The spaced filter: what every form of it computes. Its cost grows with the seeds that match, not with
// cells.
//
// Residues fall into 8 classes. A query position and a subject position are a seed of a shape if the residues
// that the shape picks, from there on, are standard, agree in class and are of three classes or more. A pair
// of sequences passes if any seed passes two tests:
//
// 1. Of the 32 pairs of residues from kSeedLead before it, least_agreeing() agree in class. Rare letters and
//    positions outside a sequence count as class 0.
// 2. The best alignment without gaps among the kGaplessCells pairs from kGaplessLead before it reaches the
//    pair's filter_threshold(). Only this test reads a profile's scores; the rest reads its letters.
//
// Both look only at fixed surroundings, so a pair's fate does not depend on batches or thread order.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "kernels/alphabet.hpp"

namespace shardblast::kernels {

inline constexpr std::array<std::string_view, 8> kSeedClasses{"P",  "G",  "ILVM", "FYW",
                                                              "AC", "ST", "DEN",  "KRQH"};
/// Bit i picks the i-th residue. Each in turn is the shape of weight 7 that adds the most pairs of real
/// homologs.
inline constexpr std::array<std::uint32_t, 8> kSeedShapes{
    0b1100101111,     0b100111100010001, 0b1010011001101,   0b101110000101001,
    0b10000010011111, 0b110111010000001, 0b110001011000011, 0b111110100000001};
inline constexpr int kSeedLead = 9;
inline constexpr int kGaplessLead = 24;
inline constexpr int kGaplessCells = 64;

/// In the queries of one scan.
inline constexpr std::uint64_t kMostSpacedLetters = 1 << 23;

/// One chance seed in 30 has 15. The frame of a very short read cannot.
SHARDBLAST_HOST_DEVICE constexpr std::uint32_t least_agreeing(std::uint32_t query_length) {
  return query_length < 20 ? query_length * 3 / 4 : 15;
}

/// Added to class 0 for what may not be part of a seed.
inline constexpr std::uint32_t kNoSeed = 8;

/// Four bits for each of the first 16 letters from `first` on.
consteval std::uint64_t packed_seed_codes(std::size_t first) {
  std::uint64_t codes = 0;
  for (std::size_t at = 0; at < 16; ++at) {
    std::uint64_t code = kNoSeed;
    for (std::size_t kind = 0; kind < kSeedClasses.size() && first + at < kStandardResidues; ++kind) {
      if (kSeedClasses[kind].find(kProteinSymbols[first + at]) != std::string_view::npos) code = kind;
    }
    codes |= code << 4 * at;
  }
  return codes;
}

inline constexpr std::uint64_t kLowSeedCodes = packed_seed_codes(0);
inline constexpr std::uint64_t kHighSeedCodes = packed_seed_codes(16);

/// The class of a sequence's letter, or kNoSeed.
SHARDBLAST_HOST_DEVICE constexpr std::uint32_t seed_code(const Letter* letters, std::uint32_t length,
                                                         std::int64_t position) {
  if (position < 0 || position >= length) return kNoSeed;
  const Letter letter = letters[position];
  return (letter < 16 ? std::uint64_t{kLowSeedCodes} : std::uint64_t{kHighSeedCodes}) >> letter % 16 * 4 & 15;
}

}  // namespace shardblast::kernels
