#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/alphabet.hpp"
#include "sequence/interval.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

/// A base's code is its place in this string. Databases store these codes.
inline constexpr std::string_view kBaseSymbols = "ACGTRYMKWSBDHVN";
inline constexpr Letter kPlainBases = 4;
inline constexpr Letter kAnyBase = 14;
/// What each code stands for: bit 0 for A up to bit 3 for T.
inline constexpr std::array<std::uint8_t, 15> kBasesOfCode{1, 2, 4, 8, 5, 10, 3, 12, 9, 6, 14, 13, 11, 7, 15};

/// Added to the code of a letter that was typed in lower case, by readers that keep case.
inline constexpr Letter kLowerCase = 0x40;

constexpr std::string_view symbols_of(Molecule molecule) {
  return molecule == Molecule::kProtein ? kProteinSymbols : kBaseSymbols;
}

std::vector<Letter> encode(std::string_view text, std::string_view symbols = kProteinSymbols);
std::string decode(Letters letters, std::string_view symbols = kProteinSymbols);

std::vector<Letter> reverse_complement(Letters bases);
/// For a row of an alignment, gaps and all.
void reverse_complement(std::string& row);

void mask(std::span<Letter> letters, const std::vector<Interval>& regions, Letter replacement);

/// A header's first word. In nr, Ctrl-A joins the headers of identical sequences.
inline std::string_view identifier(std::string_view title) {
  return {title.begin(),
          std::ranges::find_if(title, [](char c) { return c == ' ' || c == '\t' || c == '\1'; })};
}

}  // namespace shardblast
