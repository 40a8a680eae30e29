#pragma once

#include <cmath>
#include <numbers>
#include <optional>

namespace shardblast {

/// Karlin and Altschul's constants.
struct ScoreScale {
  double lambda = 0;
  double k = 0;
  double entropy = 0;
  double alpha = 0;  ///< with beta, for the length adjustment
  double beta = 0;
  double alpha_v = 0;  ///< with sigma, for proteins' finite-size correction
  double sigma = 0;

  [[nodiscard]] double bits(double score) const { return (lambda * score - std::log(k)) / std::numbers::ln2; }
  /// The score that is worth this many bits.
  [[nodiscard]] double score(double bits) const { return (bits * std::numbers::ln2 + std::log(k)) / lambda; }
  /// The difference of scores that is worth this many bits.
  [[nodiscard]] double drop(double bits) const { return bits * std::numbers::ln2 / lambda; }
  /// The chance hits of this score in each cell of a search.
  [[nodiscard]] double chance(double score) const { return k * std::exp(-lambda * score); }
};

/// What an E-value counts chance hits in: always the whole database, never a shard.
struct SearchSpace {
  double letters = 0;
  /// -searchsp, which replaces all lengths.
  std::optional<double> fixed;
  double sequences = 1;
};

}  // namespace shardblast
