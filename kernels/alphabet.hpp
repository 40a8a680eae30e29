// The letters and scores that every kernel works on.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#ifdef __CUDACC__
#define SHARDBLAST_HOST_DEVICE __host__ __device__
#else
#define SHARDBLAST_HOST_DEVICE
#endif

namespace shardblast {

using Letter = std::uint8_t;
using Letters = std::span<const Letter>;

/// A residue's code is its place in this string. Databases store these codes.
inline constexpr std::string_view kProteinSymbols = "ARNDCQEGHILKMFPSTWYVBJZX*UO";
inline constexpr int kStandardResidues = 20;
inline constexpr int kProteinLetters = 27;
/// Stands for a position outside a sequence.
inline constexpr Letter kPadding = kProteinLetters;

constexpr Letter residue(char symbol) { return static_cast<Letter>(kProteinSymbols.find(symbol)); }

inline constexpr int kMatrixSize = 32;
/// Indexed by subject letter.
using ScoreRow = std::array<std::int16_t, kMatrixSize>;
/// Indexed [query letter][subject letter].
using ScoreMatrix = std::array<ScoreRow, kMatrixSize>;

/// A gap of k letters costs open + k * extend.
struct GapCosts {
  int open = 0;
  int extend = 0;
  [[nodiscard]] SHARDBLAST_HOST_DEVICE constexpr int first() const { return open + extend; }
};

template <class T>
SHARDBLAST_HOST_DEVICE constexpr T divide_up(T value, T unit) {
  return (value + unit - 1) / unit;
}

template <class T>
SHARDBLAST_HOST_DEVICE constexpr T round_up(T value, T unit) {
  return divide_up(value, unit) * unit;
}

}  // namespace shardblast
