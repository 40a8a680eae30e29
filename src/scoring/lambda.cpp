#include "scoring/lambda.hpp"

#include <cmath>

namespace shardblast {

std::optional<double> solve_lambda(const ScoreMatrix& scores, const ResidueVector& p, const ResidueVector& q,
                                   double ceiling) {
  constexpr int kMostSteps = 200;
  constexpr double kTolerance = 1e-7;  // of a step; the error after it is about its square
  double expected = 0;
  for (int a = 0; a < kStandardResidues; ++a) {
    for (int b = 0; b < kStandardResidues; ++b) expected += p[a] * q[b] * scores[a][b];
  }
  if (expected >= 0) return std::nullopt;

  // Newton's method on the sum's logarithm, which is convex: from above it descends straight to the root.
  double lambda = ceiling;
  for (int step = 0; step < kMostSteps; ++step) {
    double sum = 0;
    double slope = 0;
    for (int a = 0; a < kStandardResidues; ++a) {
      for (int b = 0; b < kStandardResidues; ++b) {
        const double term = p[a] * q[b] * std::exp(lambda * scores[a][b]);
        sum += term;
        slope += term * scores[a][b];
      }
    }
    if (sum <= 1) break;
    const double change = std::log(sum) * sum / slope;
    lambda -= change;
    if (change < kTolerance * lambda) break;
  }
  return lambda;
}

}  // namespace shardblast
