#include "scoring/ungapped_scale.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "scoring/karlin_series.hpp"

namespace shardblast {
namespace {

using LetterWeights = std::array<double, kProteinLetters>;

/// Newton's method on a convex function: from above, it descends straight to the root.
double find_lambda(const ScoreChances& scores) {
  double lambda = 0.5;
  while (scores.mean([&](int score) { return std::exp(lambda * score); }) < 1) lambda *= 2;
  double change = lambda;
  while (change > 1e-9 * lambda) {
    double mean = 0;
    double slope = 0;
    for (int score = scores.lowest; const double chance : scores.chances) {
      const double odds = std::exp(lambda * score);
      mean += chance * odds;
      slope += chance * (score++ * odds);
    }
    change = (mean - 1) / slope;
    lambda -= change;
  }
  return lambda;
}

ScoreChances possible_scores(int lowest, std::span<const double> chances) {
  for (; !chances.empty() && chances.front() <= 0; ++lowest) chances = chances.subspan(1);
  while (!chances.empty() && chances.back() <= 0) chances = chances.first(chances.size() - 1);
  return {lowest, {chances.begin(), chances.end()}};
}

ScoreChances scores_against_robinson(const Substitution& matrix, const LetterWeights& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  constexpr int kLowest = INT8_MIN;
  std::array<double, 256> chances{};
  for (int a = 0; a < kProteinLetters; ++a) {
    if (weights[a] <= 0) continue;
    const double share = weights[a] / total;
    for (int b = 0; b < kStandardResidues; ++b)
      chances.at(matrix.scores[a][b] - kLowest) += share * matrix.robinson[b];
  }
  return possible_scores(kLowest, chances);
}

LetterWeights counted_letters(Letters query) {
  LetterWeights counts{};
  for (const Letter letter : query) ++counts[letter];
  counts[residue('X')] = counts[residue('O')] = 0;
  return counts;
}

/// With `bits`, an estimate of K will do if it leaves no doubt of the whole score that they are worth.
std::optional<ScoreScale> fit(const ScoreChances& scores, const std::optional<ScoreScale>& ceiling,
                              std::optional<double> bits = std::nullopt) {
  if (scores.chances.empty() || scores.highest() <= 0 || scores.mean([](int score) { return score; }) >= 0)
    return std::nullopt;
  if (ceiling && scores.mean([&](int score) { return std::exp(ceiling->lambda * score); }) <= 1)
    return ceiling;

  int unit = 0;
  for (int at = 0; at < std::ssize(scores.chances) && unit != 1; ++at) {
    if (scores.chances[at] > 0) unit = std::gcd(unit, scores.lowest + at);
  }
  const double lambda = find_lambda(scores);
  const double entropy = lambda * scores.mean([&](int score) { return score * std::exp(lambda * score); });
  const double overshoot = -std::expm1(-lambda * unit);
  if (scores.highest() == unit)  // then the series has a closed form
    return ScoreScale{.lambda = lambda, .k = entropy / (lambda * unit) * overshoot, .entropy = entropy};
  const auto scale_with = [&](double series) {
    return ScoreScale{.lambda = lambda,
                      .k = lambda * unit * std::exp(-2 * series) / (entropy * overshoot),
                      .entropy = entropy};
  };
  if (bits) {
    const auto [sum, error] = estimate_karlin_series(scores, lambda);
    const ScoreScale estimate = scale_with(sum);
    const double score = estimate.score(*bits);
    if (std::abs(score - std::round(score)) > 2 * error / lambda) return estimate;
  }
  return scale_with(sum_karlin_series(scores, lambda));
}

}  // namespace

std::optional<ScoreScale> fit_ungapped_scale(int lowest, std::span<const double> chances,
                                             const std::optional<ScoreScale>& ceiling) {
  return fit(possible_scores(lowest, chances), ceiling);
}

std::optional<ScoreScale> fit_ungapped_scale(const Substitution& matrix, Letters query,
                                             const std::optional<ScoreScale>& ceiling) {
  return fit(scores_against_robinson(matrix, counted_letters(query)), ceiling);
}

std::optional<ScoreScale> estimate_ungapped_scale(const Substitution& matrix, Letters query,
                                                  const std::optional<ScoreScale>& ceiling, double bits) {
  return fit(scores_against_robinson(matrix, counted_letters(query)), ceiling, bits);
}

ScoreScale ideal_ungapped_scale(const Substitution& matrix) {
  LetterWeights weights{};
  std::ranges::copy(matrix.robinson, weights.begin());
  return fit(scores_against_robinson(matrix, weights), std::nullopt).value();
}

}  // namespace shardblast
