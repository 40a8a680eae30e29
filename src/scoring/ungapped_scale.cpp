#include "scoring/ungapped_scale.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace shardblast {
namespace {

using LetterWeights = std::array<double, kProteinLetters>;

/// The chance of each score, from the lowest up.
struct Distribution {
  int lowest = 0;
  std::vector<double> chances{1};

  [[nodiscard]] double mean(const auto& of_score) const {
    double sum = 0;
    for (int at = 0; at < std::ssize(chances); ++at) sum += chances[at] * of_score(lowest + at);
    return sum;
  }

  /// That of the sum of two scores.
  [[nodiscard]] Distribution plus(const Distribution& other) const {
    Distribution sum{lowest + other.lowest, std::vector<double>(chances.size() + other.chances.size() - 1)};
    for (std::size_t b = 0; b < other.chances.size(); ++b) {
      const double chance = other.chances[b];
      for (std::size_t a = 0; a < chances.size(); ++a) sum.chances[a + b] += chances[a] * chance;
    }
    return sum;
  }
};

/// The mean of exp(lambda * min(score, 0)).
double mean_capped_odds(const Distribution& scores, double lambda) {
  const double ratio = std::exp(-lambda);
  const auto zero = scores.chances.begin() - scores.lowest;
  return std::accumulate(zero, scores.chances.end(), 0.0) +
         std::accumulate(scores.chances.begin(), zero, 0.0,
                         [&](double sum, double chance) { return (sum + chance) * ratio; });
}

/// Drops the ends that can add next to nothing to mean_capped_odds(), after any further scores. They are most
/// of a long sum, and every frame of every read needs one.
void trim(Distribution& scores, double lambda) {
  constexpr double kNegligible = 1e-11;
  std::vector<double>& chances = scores.chances;
  while (scores.lowest + std::ssize(chances) > 1 && chances.back() < kNegligible) chances.pop_back();
  const double ratio = std::exp(lambda);
  int count = 0;
  double odds = std::exp(lambda * scores.lowest);
  for (; scores.lowest + count < 0 && chances[count] * odds < kNegligible; ++count) odds *= ratio;
  chances.erase(chances.begin(), chances.begin() + count);
  scores.lowest += count;
}

/// Newton's method on a convex function: from above, it descends straight to the root.
double find_lambda(const Distribution& scores) {
  double lambda = 0.5;
  const auto odds = [&](int score) { return std::exp(lambda * score); };
  while (scores.mean(odds) < 1) lambda *= 2;
  double change = lambda;
  while (change > 1e-9 * lambda) {
    change = (scores.mean(odds) - 1) / scores.mean([&](int score) { return score * odds(score); });
    lambda -= change;
  }
  return lambda;
}

std::optional<ScoreScale> fit(const Substitution& matrix, const LetterWeights& weights,
                              const std::optional<ScoreScale>& ceiling) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  constexpr int kLowest = INT8_MIN;
  std::array<double, 256> chances{};
  for (int a = 0; a < kProteinLetters; ++a) {
    for (int b = 0; b < kStandardResidues && weights[a] > 0; ++b)
      chances.at(matrix.scores[a][b] - kLowest) += weights[a] / total * matrix.robinson[b];
  }
  return fit_ungapped_scale(kLowest, chances, ceiling);
}

}  // namespace

std::optional<ScoreScale> fit_ungapped_scale(int lowest, std::span<const double> chances,
                                             const std::optional<ScoreScale>& ceiling) {
  Distribution scores{0, {}};
  int unit = 0;
  for (int score = lowest; const double chance : chances) {
    if (chance > 0) {
      if (scores.chances.empty()) scores.lowest = score;
      scores.chances.resize(score - scores.lowest);
      scores.chances.push_back(chance);
      unit = std::gcd(unit, score);
    }
    ++score;
  }
  const bool can_gain = scores.lowest + std::ssize(scores.chances) > 1;
  if (!can_gain || scores.mean([](int score) { return score; }) >= 0) return std::nullopt;
  if (ceiling && scores.mean([&](int score) { return std::exp(ceiling->lambda * score); }) <= 1)
    return ceiling;

  const double lambda = find_lambda(scores);
  const double entropy = lambda * scores.mean([&](int score) { return score * std::exp(lambda * score); });
  if (scores.lowest + std::ssize(scores.chances) - 1 == unit)  // then the series has a closed form
    return ScoreScale{
        .lambda = lambda, .k = entropy / (lambda * unit) * -std::expm1(-lambda * unit), .entropy = entropy};
  // BLAST+ ends the series here, which shows in K's fourth digit.
  constexpr int kMostTerms = 100;
  constexpr double kSmallestTerm = 1e-4;
  double series = 0;
  double term = 1;
  Distribution sum;
  for (int count = 1; count <= kMostTerms && term > kSmallestTerm; ++count) {
    sum = sum.plus(scores);
    term = mean_capped_odds(sum, lambda) / count;
    series += term;
    trim(sum, lambda);
  }
  const double k = lambda * unit * std::exp(-2 * series) / (entropy * -std::expm1(-lambda * unit));
  return ScoreScale{.lambda = lambda, .k = k, .entropy = entropy};
}

std::optional<ScoreScale> fit_ungapped_scale(const Substitution& matrix, Letters query,
                                             const std::optional<ScoreScale>& ceiling) {
  LetterWeights counts{};
  for (const Letter letter : query) ++counts[letter];
  counts[residue('X')] = counts[residue('O')] = 0;
  return fit(matrix, counts, ceiling);
}

ScoreScale ideal_ungapped_scale(const Substitution& matrix) {
  LetterWeights weights{};
  std::ranges::copy(matrix.robinson, weights.begin());
  return fit(matrix, weights, std::nullopt).value();
}

}  // namespace shardblast
