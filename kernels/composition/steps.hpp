// The scalar part of composition adjustment: written once, for the host and the GPU.
#pragma once

#include <cstring>
#include <numbers>

#include "kernels/common/order.hpp"
#include "kernels/composition/contract.hpp"

namespace shardblast::kernels {

inline constexpr int kLetterX = residue('X');
inline constexpr int kLetterStop = residue('*');
inline constexpr double kHighestX = -1;
inline constexpr double kLeastScaling = 0.5;

template <class To, class From>
SHARDBLAST_HOST_DEVICE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

SHARDBLAST_HOST_DEVICE inline double magnitude(double value) { return value < 0 ? -value : value; }

// NOLINTBEGIN(readability-redundant-parentheses): it sees some around a template's reference parameter
template <const auto& Coefficients, std::size_t Terms = series::kTerms<Coefficients>>
SHARDBLAST_HOST_DEVICE double polynomial(double x) {
  constexpr double kLast = series::kTerm<Coefficients, Terms - 1>;
  if constexpr (Terms == 1) {
    return kLast;
  } else {
    return polynomial<Coefficients, Terms - 1>(x) * x + kLast;
  }
}
// NOLINTEND(readability-redundant-parentheses)

/// As exp_each().
SHARDBLAST_HOST_DEVICE inline double exp_of(double x) {
  x = clamped(x, -series::kLargestExponent, +series::kLargestExponent);
  const double rounded = x * std::numbers::log2e + series::kRounder;
  const double twos = rounded - series::kRounder;
  const double rest = x - twos * series::kLn2High - twos * series::kLn2Low;
  const double power = polynomial<series::kCosh>(rest * rest) + rest * polynomial<series::kSinh>(rest * rest);
  return same_bits<double>(same_bits<std::uint64_t>(power) +
                           (same_bits<std::uint64_t>(rounded) << series::kFractionBits));
}

/// As log_each().
SHARDBLAST_HOST_DEVICE inline double log_of(double value) {
  constexpr int kBias = 1023;
  const auto raised = same_bits<std::uint64_t>(value) + same_bits<std::uint64_t>(1.0);
  const std::uint64_t exponent =
      (raised - same_bits<std::uint64_t>(std::numbers::sqrt2 / 2)) >> series::kFractionBits;
  const auto rest = same_bits<double>(raised - (exponent << series::kFractionBits));
  const double x = (rest - 1) / (rest + 1);
  return (static_cast<int>(exponent) - kBias) * std::numbers::ln2 + x * polynomial<series::kLog>(x * x);
}

/// Half away from zero.
SHARDBLAST_HOST_DEVICE inline std::int16_t rounded_score(double score) {
  return static_cast<std::int16_t>(score + __builtin_copysign(0.5, score));
}

SHARDBLAST_HOST_DEVICE inline double with_pseudocounts(double frequency, std::uint64_t residues,
                                                       double background) {
  constexpr double kPseudocounts = 20;
  const double weight = kPseudocounts / (static_cast<double>(residues) + kPseudocounts);
  return (1 - weight) * frequency + weight * background;
}

/// The two residues that B, J or Z stands for.
SHARDBLAST_HOST_DEVICE constexpr int meaning_of(int code, int which) {
  constexpr int kN = 2, kD = 3, kQ = 5, kE = 6, kI = 9, kL = 10;
  if (code == kStandardResidues) return which == 0 ? kD : kN;
  if (code == kStandardResidues + 1) return which == 0 ? kI : kL;
  return which == 0 ? kE : kQ;
}

/// The letter whose adjusted scores this one has.
SHARDBLAST_HOST_DEVICE constexpr int adjusted_as(int letter) {
  constexpr int kC = 4, kU = 25, kO = 26;
  if (letter == kU) return kC;
  return letter == kO ? kLetterX : letter;
}

/// Secant steps toward the power of the odds that gives the wanted entropy. `entropy_at(power, tolerance)`
/// fits the sums, and gives 0 if it cannot. Its last call is for the answer, if there is one.
template <class EntropyAt>
SHARDBLAST_HOST_DEVICE bool find_power(const EntropyAt& entropy_at) {
  constexpr double kEntropy = 0.44;
  constexpr double kTolerance = 1e-7;  // moves a score by 10^-4 of a unit, at most
  constexpr double kLargestPower = 50;
  constexpr int kMostSteps = 40;
  // The entropy is close to the power's square, so the steps are taken in logarithms.
  double log_power = 0;
  double slope = 2;
  double last_step = 0;
  double last_miss = 1;
  for (int step = 0; step < kMostSteps && exp_of(log_power) < kLargestPower; ++step) {
    const double precision = clamped(last_miss * last_miss * 1e-3, kTolerance / 10, 1e-3);
    const double entropy = entropy_at(exp_of(log_power), precision);
    if (!(entropy > 0)) break;
    const double miss = log_of(entropy / kEntropy);
    if (magnitude(miss) < kTolerance && precision <= kTolerance) return true;
    if (last_step != 0) slope = clamped((miss - last_miss) / last_step, 0.05, 4.0);
    last_step = clamped(-miss / slope, -1.0, 1.0);
    last_miss = miss;
    log_power += last_step;
  }
  return false;
}

/// Sums over all pairs of residues, of chance * exp(lambda * score), and of that times the score.
struct OddsSums {
  double odds = 0;
  double slope = 0;
};

/// Newton's method on the sum's logarithm, which is convex: from above it descends straight to the root. 0 if
/// there is none.
template <class SumsAt>
SHARDBLAST_HOST_DEVICE double descend_to_lambda(double ceiling, const SumsAt& sums_at) {
  constexpr int kMostSteps = 200;
  constexpr double kTolerance = 1e-7;  // of a step; the error after it is about its square
  if (sums_at(0).slope >= 0) return 0;
  double lambda = ceiling;
  for (int step = 0; step < kMostSteps; ++step) {
    const OddsSums sums = sums_at(lambda);
    if (sums.odds <= 1) break;
    const double change = log_of(sums.odds) * sums.odds / sums.slope;
    lambda -= change;
    if (change < kTolerance * lambda) break;
  }
  return lambda;
}

}  // namespace shardblast::kernels
