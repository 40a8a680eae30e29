// The floating point of composition adjustment. Every form rounds the same operations in the same order, so
// the bits do not depend on the processor or its maths library.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "kernels/alphabet.hpp"

namespace shardblast::kernels {

using PerResidue = std::array<double, kStandardResidues>;
/// A symmetric matrix, row after row.
using PerResiduePair = std::array<double, std::size_t{kStandardResidues} * kStandardResidues>;

/// Factors for the rows and the columns of a matrix.
struct Scaling {
  PerResidue rows;
  PerResidue columns;
  bool operator==(const Scaling&) const = default;
};

namespace series {
inline constexpr double kLargestExponent = 700;
/// ln 2 in two parts; small multiples of the first are exact.
inline constexpr double kLn2High = 0x1.62e42feep-1;  // NOLINT(modernize-use-std-numbers)
inline constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
/// Adding this rounds to a whole number, and leaves that in the lowest bits.
inline constexpr double kRounder = 0x1.8p52;
inline constexpr int kFractionBits = 52;

/// Coefficients, highest power first, for cosh x and sinh x / x in powers of x squared...
inline constexpr std::array kCosh{1. / 479001600, 1. / 3628800, 1. / 40320, 1. / 720, 1. / 24, 1. / 2, 1.};
inline constexpr std::array kSinh{1. / 6227020800, 1. / 39916800, 1. / 362880, 1. / 5040,
                                  1. / 120,        1. / 6,        1.};
/// ...and for ln((1 + x) / (1 - x)) / x.
inline constexpr std::array kLog{2. / 19, 2. / 17, 2. / 15, 2. / 13, 2. / 11,
                                 2. / 9,  2. / 7,  2. / 5,  2. / 3,  2.};

// NOLINTBEGIN(readability-redundant-parentheses): it sees some around a template's reference parameter
/// As device code can read them.
template <const auto& Coefficients, std::size_t Index>
inline constexpr double kTerm = Coefficients[Index];
template <const auto& Coefficients>
inline constexpr std::size_t kTerms = Coefficients.size();
// NOLINTEND(readability-redundant-parentheses)
}  // namespace series

inline constexpr int kMostScalingRounds = 2000;

namespace reference {
/// Within a few units of the last place. Exponents are first clamped to kLargestExponent either way.
void exp_each(std::span<double> values);
/// Likewise, for positive normal numbers.
void log_each(std::span<double> values);
/// Scales the rows and the columns in turn (Sinkhorn), from the columns of `scaling` on, until their sums
/// miss `p` and `q` by less than `tolerance` in all. False if they never do.
bool scale_to_sums(const PerResiduePair& matrix, const PerResidue& p, const PerResidue& q, double tolerance,
                   Scaling& scaling);
}  // namespace reference

namespace cpu {
void exp_each(std::span<double> values);
void log_each(std::span<double> values);
bool scale_to_sums(const PerResiduePair& matrix, const PerResidue& p, const PerResidue& q, double tolerance,
                   Scaling& scaling);
}  // namespace cpu

}  // namespace shardblast::kernels
