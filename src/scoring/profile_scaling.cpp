#include "scoring/profile_scaling.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/composition/steps.hpp"

namespace shardblast {
namespace {

constexpr double kLeastRatio = 0.5;
/// Where the series are centred.
constexpr double kMiddleRatio = 0.75;
constexpr double kLeastFrequency = 1e-4;

}  // namespace

ProfileScaling::ProfileScaling(Letters query, const QueryProfile& profile, const ProfileScorer& scorer)
    : fine_(query.size()) {
  const Substitution& matrix = scorer.matrix();
  const auto precise = scorer.precise_rows(query, profile.frequencies);
  const ProfileConstants constants =
      scorer.constants_of(query, ProfileScorer::rounded(precise, 1)).value_or(profile.constants);
  k_ = constants.k;
  const double lambda = constants.ungapped_lambda / kFineScale;
  constexpr double kLowest = kLowestProfileScore * kFineScale;
  constexpr double kHighest = kHighestProfileScore * kFineScale;
  for (std::size_t at = 0; at < query.size(); ++at) {
    for (int a = 0; a < kProteinLetters; ++a) {
      const bool is_known = a < kStandardResidues && query[at] < kStandardResidues &&
                            profile.frequencies[at][a] > kLeastFrequency;
      const double nats = is_known ? std::log(profile.frequencies[at][a] / matrix.robinson[a])
                                   : matrix.log_odds[query[at]][a];
      fine_[at].scores[a] = static_cast<float>(std::clamp(nats / lambda, kLowest, kHighest));
    }
    fine_[at].scores[residue('*')] = static_cast<float>(kFineScale * matrix.scores[query[at]][residue('*')]);
    for (int a = 0; a < kStandardResidues; ++a) {
      const double nats =
          lambda *
          std::clamp(std::round(kFineScale * (precise[at][a] / ProfileScorer::kUnit)), kLowest, kHighest);
      double term = std::exp(kMiddleRatio * nats) / static_cast<double>(query.size());
      for (double& sum : odds_[a]) {
        sum += term;
        term *= nats;
      }
    }
  }
  for (Series& series : odds_) {
    double factorial = 1;
    for (int power = 1; power < kTerms; ++power) series[power] /= factorial *= power;
  }
}

/// Newton's method on a convex function: from above, it descends straight to the root.
double ProfileScaling::ratio_for(const Composition& subject) const {
  constexpr double kTolerance = 1e-10;
  Series series{};
  for (int a = 0; a < kStandardResidues; ++a) {
    for (int power = 0; power < kTerms; ++power) series[power] += subject.frequencies[a] * odds_[a][power];
  }
  for (double ratio = 1; ratio > kLeastRatio;) {
    double odds = 0;
    double slope = 0;
    for (int power = kTerms - 1; power >= 0; --power) {
      slope = slope * (ratio - kMiddleRatio) + odds;
      odds = odds * (ratio - kMiddleRatio) + series[power];
    }
    if (odds - 1 < kTolerance) return ratio;
    if (slope <= 0) break;
    ratio -= (odds - 1) / slope;
  }
  return kLeastRatio;
}

kernels::ScaledProfile ProfileScaling::rows_for(const Composition& subject) const {
  kernels::ProfileScale scale{static_cast<float>(ratio_for(subject)), {}, subject.residues != subject.length};
  for (int a = 0; a < kStandardResidues; ++a)
    scale.weights[a] = scale.ratio * static_cast<float>(subject.frequencies[a]);
  return {fine_, scale};
}

}  // namespace shardblast
