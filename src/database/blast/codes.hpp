// BLAST+'s codes for letters.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "sequence/alphabet.hpp"

namespace shardblast::blast {

/// A residue's code is its place here. 0 also ends each sequence.
inline constexpr std::string_view kResidueSymbols = "-ABCDEFGHIKLMNPQRSTVWXYZU*OJ";

inline constexpr auto kCodeOfResidue = [] {
  std::array<std::uint8_t, kProteinLetters> codes{};
  for (std::size_t at = 0; at < codes.size(); ++at)
    codes[at] = static_cast<std::uint8_t>(kResidueSymbols.find(kProteinSymbols[at]));
  return codes;
}();

/// It has a byte's first base in the highest bits, and we in the lowest.
constexpr std::uint8_t turn_bases(std::uint8_t byte) {
  const unsigned halves = std::rotl(byte, 4);
  return static_cast<std::uint8_t>((halves >> 2 & 0x33U) | (halves & 0x33U) << 2);
}

/// The count of a sequence's ambiguities has this bit if each takes 8 bytes and not 4.
inline constexpr std::uint32_t kLongAmbiguities = 1U << 31;

/// What -hash_index files a sequence under.
class SequenceHash {
 public:
  void add(Letters letters, Molecule molecule) {
    for (const Letter letter : letters)
      value_ = value_ * 1103515245U + 12345U +
               (molecule == Molecule::kProtein ? kCodeOfResidue.at(letter) : kBasesOfCode.at(letter));
  }
  [[nodiscard]] std::uint32_t value() const { return value_; }

 private:
  std::uint32_t value_ = 0;
};

}  // namespace shardblast::blast
