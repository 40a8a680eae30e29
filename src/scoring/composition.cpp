#include "scoring/composition.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/composition/steps.hpp"

namespace shardblast {
namespace {

/// The square root of the Jensen-Shannon divergence.
double distance(const ResidueVector& a, const ResidueVector& b) {
  // Too little to alter a frequency, it gives an absent residue a logarithm, without a branch.
  constexpr double kTrace = 1e-100;
  std::array<double, std::size_t{2} * kStandardResidues> logs{};
  for (int i = 0; i < kStandardResidues; ++i) {
    const double mean = (a[i] + b[i]) / 2 + kTrace;
    logs[i] = (a[i] + kTrace) / mean;
    logs[kStandardResidues + i] = (b[i] + kTrace) / mean;
  }
  kernels::cpu::log_each(logs);
  double sum = 0;
  for (int i = 0; i < kStandardResidues; ++i)
    sum += (a[i] * logs[i] + b[i] * logs[kStandardResidues + i]) / 2;
  return std::sqrt(std::max(sum, 0.0));
}

bool two_residues_dominate(const Composition& composition) {
  double first = 0;
  double second = 0;
  for (const double frequency : composition.frequencies) {
    second = std::max(second, std::min(first, frequency));
    first = std::max(first, frequency);
  }
  return composition.length > 50 && first + second > 0.4;
}

}  // namespace

CompositionAdjuster::CompositionAdjuster(const Substitution& matrix, CompositionMode mode)
    : rules_{
          .log_odds = matrix.log_odds, .background = matrix.background, .lambda = matrix.lambda / kFineScale},
      mode_(mode) {
  for (int a = 0; a < kProteinLetters; ++a) {
    for (int b = 0; b < kProteinLetters; ++b)
      rules_.scores[a][b] = kernels::rounded_score(matrix.log_odds[a][b] / rules_.lambda);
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
  const double a = distance(query.frequencies, rules_.background);
  const double b = distance(subject.frequencies, rules_.background);
  return between <= 0.16 ||
         a * a + b * b - between * between >= 2 * a * b * std::cos(70 * std::numbers::pi / 180);
}

}  // namespace shardblast
