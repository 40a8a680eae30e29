#include "scoring/composition.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "kernels/composition/contract.hpp"
#include "scoring/lambda.hpp"
#include "scoring/target_frequencies.hpp"

namespace shardblast {
namespace {

constexpr Letter kX = residue('X');
constexpr Letter kStop = residue('*');

/// The square root of the Jensen-Shannon divergence.
double distance(const ResidueVector& a, const ResidueVector& b) {
  std::array<double, std::size_t{2} * kStandardResidues> logs{};
  for (int i = 0; i < kStandardResidues; ++i) {
    const double mean = (a[i] + b[i]) / 2;
    logs[i] = a[i] > 0 ? a[i] / mean : 1;
    logs[kStandardResidues + i] = b[i] > 0 ? b[i] / mean : 1;
  }
  kernels::cpu::log_each(logs);
  double sum = 0;
  for (int i = 0; i < kStandardResidues; ++i)
    sum += (a[i] * logs[i] + b[i] * logs[kStandardResidues + i]) / 2;
  return std::sqrt(std::max(sum, 0.0));
}

bool two_residues_dominate(const Composition& composition) {
  ResidueVector sorted = composition.frequencies;
  std::partial_sort(sorted.begin(), sorted.begin() + 2, sorted.end(), std::greater{});
  return composition.length > 50 && sorted[0] + sorted[1] > 0.4;
}

ResidueVector with_pseudocounts(const Composition& composition, const ResidueVector& background) {
  constexpr double kPseudocounts = 20;
  const double weight = kPseudocounts / (static_cast<double>(composition.residues) + kPseudocounts);
  ResidueVector blended{};
  for (int i = 0; i < kStandardResidues; ++i) {
    blended[i] = (1 - weight) * composition.frequencies[i] + weight * background[i];
  }
  return blended;
}

/// Half away from zero, without a call to the maths library for each of a matrix's scores.
std::int16_t rounded(double score) { return static_cast<std::int16_t>(score + std::copysign(0.5, score)); }

RealMatrix times(RealMatrix matrix, double factor) {
  for (auto& row : matrix) {
    for (double& score : row) score *= factor;
  }
  return matrix;
}

}  // namespace

Composition::Composition(Letters letters) : length(letters.size()) {
  std::array<std::uint64_t, kMatrixSize> counts{};
  for (const Letter letter : letters) ++counts[letter];
  counts[residue('C')] += counts[residue('U')];
  for (int i = 0; i < kStandardResidues; ++i) residues += counts[i];
  for (int i = 0; i < kStandardResidues && residues > 0; ++i) {
    frequencies[i] = static_cast<double>(counts[i]) / static_cast<double>(residues);
  }
}

CompositionAdjuster::CompositionAdjuster(const Substitution& matrix, CompositionMode mode)
    : matrix_(matrix), mode_(mode), fine_lambda_(matrix.lambda / kFineScale) {
  for (int a = 0; a < kProteinLetters; ++a) {
    for (int b = 0; b < kProteinLetters; ++b)
      fine_scores_[a][b] = rounded(matrix.log_odds[a][b] / fine_lambda_);
  }
}

/// Refitting loses related pairs that differ much in length, and in composition in unrelated directions.
bool CompositionAdjuster::should_refit(const Composition& query, const Composition& subject) const {
  if (mode_ != CompositionMode::kConditional) return mode_ == CompositionMode::kRefit;
  if (std::max(query.length, subject.length) <= 3 * std::min(query.length, subject.length) ||
      two_residues_dominate(query) || two_residues_dominate(subject)) {
    return true;
  }
  const double between = distance(query.frequencies, subject.frequencies);
  const double a = distance(query.frequencies, matrix_.background);
  const double b = distance(subject.frequencies, matrix_.background);
  return between <= 0.16 ||
         a * a + b * b - between * between >= 2 * a * b * std::cos(70 * std::numbers::pi / 180);
}

/// Gives X its expected scores, and rounds.
ScoreMatrix CompositionAdjuster::finish(RealMatrix scores, const ResidueVector& p,
                                        const ResidueVector& q) const {
  constexpr double kHighestX = -1;
  double both = 0;
  for (int a = 0; a < kX; ++a) {
    double row = 0;
    double column = 0;
    for (int b = 0; b < kStandardResidues; ++b) {
      row += q[b] * scores[a][b];
      column += p[b] * scores[b][a];
    }
    if (a < kStandardResidues) both += p[a] * row;
    scores[a][kX] = std::min(row, kHighestX);
    scores[kX][a] = std::min(column, kHighestX);
  }
  scores[kX][kX] = std::min(both, kHighestX);

  ScoreMatrix fine = fine_scores_;
  for (int a = 0; a < kStop; ++a) {
    for (int b = 0; b < kStop; ++b) fine[a][b] = rounded(scores[a][b]);
    for (const Letter rare : {residue('U'), residue('O')}) fine[a][rare] = fine[a][scored_as(rare)];
  }
  for (const Letter rare : {residue('U'), residue('O')}) fine[rare] = fine[scored_as(rare)];
  return fine;
}

AdjustedMatrix CompositionAdjuster::adjust(const Composition& query, const Composition& subject) const {
  if (should_refit(query, subject)) {
    const ResidueVector p = with_pseudocounts(query, matrix_.background);
    const ResidueVector q = with_pseudocounts(subject, matrix_.background);
    if (const auto log_odds = refit_log_odds(matrix_.log_odds, p, q)) {
      return {finish(times(*log_odds, 1 / fine_lambda_), p, q), Adjustment::kRefitted};
    }
  }
  const double lambda =
      solve_lambda(fine_scores_, query.frequencies, subject.frequencies, fine_lambda_).value_or(0);
  const double ratio = std::max(lambda / fine_lambda_, 0.5);
  return {finish(times(matrix_.log_odds, ratio / fine_lambda_), query.frequencies, subject.frequencies),
          Adjustment::kScaled};
}

}  // namespace shardblast
