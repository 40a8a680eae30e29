#include "kernels/composition/matrix.hpp"

#include <algorithm>

#include "kernels/composition/steps.hpp"

namespace shardblast::kernels {
namespace {

PerResidue blended(const Composition& composition, const PerResidue& background) {
  PerResidue frequencies{};
  for (int i = 0; i < kStandardResidues; ++i)
    frequencies[i] = with_pseudocounts(composition.frequencies[i], composition.residues, background[i]);
  return frequencies;
}

/// Scales, gives X its expected scores, and rounds.
ScoreMatrix finish(const MatrixRules& rules, RealMatrix scores, double factor, const PerResidue& p,
                   const PerResidue& q) {
  for (auto& row : scores) {
    for (double& score : row) score *= factor;
  }
  double both = 0;
  for (int a = 0; a < kLetterX; ++a) {
    double row = 0;
    double column = 0;
    for (int b = 0; b < kStandardResidues; ++b) {
      row += q[b] * scores[a][b];
      column += p[b] * scores[b][a];
    }
    if (a < kStandardResidues) both += p[a] * row;
    scores[a][kLetterX] = std::min(row, kHighestX);
    scores[kLetterX][a] = std::min(column, kHighestX);
  }
  scores[kLetterX][kLetterX] = std::min(both, kHighestX);

  ScoreMatrix fine = rules.scores;
  for (int a = 0; a < kLetterStop; ++a) {
    for (int b = 0; b < kLetterStop; ++b) fine[a][b] = rounded_score(scores[a][b]);
    for (const Letter rare : {residue('U'), residue('O')}) fine[a][rare] = fine[a][adjusted_as(rare)];
  }
  for (const Letter rare : {residue('U'), residue('O')}) fine[rare] = fine[adjusted_as(rare)];
  return fine;
}

}  // namespace

Composition::Composition(Letters letters) : length(letters.size()) {
  std::array<std::uint64_t, kMatrixSize> counts{};
  for (const Letter letter : letters) ++counts[letter];
  counts[residue('C')] += counts[residue('U')];
  for (int i = 0; i < kStandardResidues; ++i) residues += counts[i];
  for (int i = 0; i < kStandardResidues && residues > 0; ++i)
    frequencies[i] = static_cast<double>(counts[i]) / static_cast<double>(residues);
}

AdjustedMatrix adjust_matrix(const MatrixRules& rules, const MatrixJob& job) {
  if (job.refits) {
    const PerResidue p = blended(job.query, rules.background);
    const PerResidue q = blended(job.subject, rules.background);
    if (const auto log_odds = refit_log_odds(rules.log_odds, p, q))
      return {finish(rules, *log_odds, 1 / rules.lambda, p, q), true};
  }
  const PerResidue& p = job.query.frequencies;
  const PerResidue& q = job.subject.frequencies;
  const double ratio =
      std::max(solve_lambda(rules.scores, p, q, rules.lambda).value_or(0) / rules.lambda, kLeastScaling);
  return {finish(rules, rules.log_odds, ratio / rules.lambda, p, q), false};
}

}  // namespace shardblast::kernels
