#include "scoring/query_profile.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "scoring/ungapped_scale.hpp"

namespace shardblast {
namespace {

constexpr std::int32_t kForbidden = -1'000'000;
constexpr int kScoreCount = kHighestProfileScore - kLowestProfileScore + 1;

/// Half away from zero.
std::int32_t nearest(double value) { return static_cast<std::int32_t>(value + std::copysign(0.5, value)); }

int score_of(std::int32_t precise, double factor) {
  return std::clamp(nearest(factor * precise / ProfileScorer::kUnit), kLowestProfileScore,
                    kHighestProfileScore);
}

/// Of each score from the lowest up, at a position without X against Robinson's frequencies.
std::array<double, kScoreCount> chances_of(Letters query, const ResidueVector& background,
                                           const auto& score_at) {
  std::array<double, kScoreCount> chances{};
  const auto positions = static_cast<double>(std::ssize(query) - std::ranges::count(query, residue('X')));
  for (std::size_t at = 0; at < query.size(); ++at) {
    for (int a = 0; a < kStandardResidues && query[at] != residue('X'); ++a)
      chances[score_at(at, a) - kLowestProfileScore] += background[a];
  }
  for (double& chance : chances) chance /= std::max(positions, 1.0);
  return chances;
}

}  // namespace

ProfileScorer::ProfileScorer(Substitution matrix, const ScoreScale& gapped)
    : matrix_(std::move(matrix)), ideal_(ideal_ungapped_scale(matrix_)), gapped_(gapped) {
  // In profiles, BLAST+ takes selenocysteine for X, and not for C.
  matrix_.log_odds[residue('U')] = matrix_.log_odds[residue('X')];
  for (auto& row : matrix_.log_odds) row[residue('U')] = row[residue('X')];
}

std::vector<ProfileScorer::PreciseRow> ProfileScorer::precise_rows(
    Letters query, std::span<const ResidueVector> frequencies) const {
  // As in BLAST+, even for the other matrices that count thirds of bits.
  const double per_nat = kUnit * (matrix_.name == "BLOSUM45" ? 3 : 2) / std::numbers::ln2;
  std::vector<PreciseRow> rows(query.size());
  for (std::size_t at = 0; at < query.size(); ++at) {
    PreciseRow& row = rows[at];
    if (frequencies[at] == ResidueVector{}) {
      for (int a = 0; a < kProteinLetters; ++a) row[a] = nearest(per_nat * matrix_.log_odds[query[at]][a]);
      continue;
    }
    row.fill(kForbidden);
    for (int a = 0; a < kStandardResidues; ++a) {
      if (frequencies[at][a] > 0)
        row[a] = nearest(kUnit * (std::log(frequencies[at][a] / matrix_.robinson[a]) / matrix_.lambda));
    }
    for (const Letter a : {residue('X'), residue('*')})
      row[a] = nearest(kUnit * matrix_.scores[query[at]][a]);
  }
  return rows;
}

std::vector<ScoreRow> ProfileScorer::rounded(std::span<const PreciseRow> rows, double factor) {
  std::vector<ScoreRow> scores(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    for (int a = 0; a < kProteinLetters; ++a)
      scores[at][a] = static_cast<std::int16_t>(score_of(rows[at][a], factor));
  }
  return scores;
}

/// BLAST+'s very steps, as the last midpoint decides how scores round.
std::optional<double> ProfileScorer::find_factor(Letters query, std::span<const PreciseRow> rows) const {
  constexpr double kFirstStep = 0.05;
  constexpr double kLargestFactor = 100;
  constexpr int kBisections = 10;
  std::array<double, kScoreCount> odds{};
  for (int at = 0; at < kScoreCount; ++at) odds[at] = std::exp(matrix_.lambda * (at + kLowestProfileScore));
  const auto lambda_is_high = [&](double factor) {
    const auto chances = chances_of(query, matrix_.robinson,
                                    [&](std::size_t at, int a) { return score_of(rows[at][a], factor); });
    double mean = 0;
    for (int at = 0; at < kScoreCount; ++at) mean += chances[at] * odds[at];
    return mean < 1;
  };
  const bool must_grow = lambda_is_high(1);
  double far = must_grow ? 1 + kFirstStep : 1 - kFirstStep;
  while (lambda_is_high(far) == must_grow) {
    far += far - 1;
    if (far <= 0 || far > kLargestFactor) return std::nullopt;
  }
  double low = std::min(far, 1.0);
  double high = std::max(far, 1.0);
  double factor = 1;
  for (int step = 0; step < kBisections; ++step) {
    factor = (low + high) / 2;
    (lambda_is_high(factor) ? low : high) = factor;
  }
  return factor;
}

std::optional<ProfileConstants> ProfileScorer::constants_of(Letters query,
                                                            std::span<const ScoreRow> scores) const {
  const auto chances =
      chances_of(query, matrix_.robinson, [&](std::size_t at, int a) { return scores[at][a]; });
  const std::optional<ScoreScale> scale = fit_ungapped_scale(kLowestProfileScore, chances, std::nullopt);
  if (!scale) return std::nullopt;
  return ProfileConstants{scale->k * gapped_.k / ideal_.k, scale->lambda, scale->k, scale->entropy};
}

QueryProfile ProfileScorer::score(Letters query, std::vector<ResidueVector> frequencies) const {
  const std::vector<PreciseRow> rows = precise_rows(query, frequencies);
  if (const std::optional<double> factor = find_factor(query, rows)) {
    std::vector<ScoreRow> scores = rounded(rows, *factor);
    if (const auto constants = constants_of(query, scores))
      return {.scores = std::move(scores), .frequencies = std::move(frequencies), .constants = *constants};
  }
  QueryProfile plain{.frequencies = std::vector<ResidueVector>(query.size()),
                     .constants = {gapped_.k, ideal_.lambda, ideal_.k, ideal_.entropy}};
  for (const Letter letter : query) plain.scores.push_back(matrix_.scores[letter]);
  return plain;
}

}  // namespace shardblast
