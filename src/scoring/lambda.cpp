#include "scoring/lambda.hpp"

#include <cmath>

#include "kernels/composition/contract.hpp"

namespace shardblast {

std::optional<double> solve_lambda(const ScoreMatrix& scores, const ResidueVector& p, const ResidueVector& q,
                                   double ceiling) {
  constexpr int kMostSteps = 200;
  constexpr double kTolerance = 1e-7;  // of a step; the error after it is about its square
  kernels::PerResiduePair values;
  kernels::PerResiduePair chances;
  double expected = 0;
  for (int a = 0, at = 0; a < kStandardResidues; ++a) {
    for (int b = 0; b < kStandardResidues; ++b, ++at) {
      values[at] = scores[a][b];
      chances[at] = p[a] * q[b];
      expected += chances[at] * values[at];
    }
  }
  if (expected >= 0) return std::nullopt;

  // Newton's method on the sum's logarithm, which is convex: from above it descends straight to the root.
  double lambda = ceiling;
  for (int step = 0; step < kMostSteps; ++step) {
    kernels::PerResiduePair odds;
    for (std::size_t at = 0; at < odds.size(); ++at) odds[at] = lambda * values[at];
    kernels::cpu::exp_each(odds);
    double sum = 0;
    double slope = 0;
    for (std::size_t at = 0; at < odds.size(); ++at) {
      sum += chances[at] * odds[at];
      slope += chances[at] * odds[at] * values[at];
    }
    if (sum <= 1) break;
    const double change = std::log(sum) * sum / slope;
    lambda -= change;
    if (change < kTolerance * lambda) break;
  }
  return lambda;
}

}  // namespace shardblast
