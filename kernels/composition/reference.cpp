#include "kernels/composition/contract.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace shardblast::kernels::reference {
namespace {

double polynomial(std::span<const double> coefficients, double x) {
  double sum = 0;
  for (const double coefficient : coefficients) sum = sum * x + coefficient;
  return sum;
}

PerResidue multiply(const PerResiduePair& matrix, const PerResidue& weights) {
  PerResidue sums{};
  for (std::size_t at = 0; at < matrix.size(); ++at)
    sums[at % kStandardResidues] += weights[at / kStandardResidues] * matrix[at];
  return sums;
}

}  // namespace

void exp_each(std::span<double> values) {
  for (double& value : values) {
    const double x = std::clamp(value, -series::kLargestExponent, series::kLargestExponent);
    const double twos = std::nearbyint(x * std::numbers::log2e);
    const double rest = x - twos * series::kLn2High - twos * series::kLn2Low;
    value = std::ldexp(polynomial(series::kCosh, rest * rest) + rest * polynomial(series::kSinh, rest * rest),
                       static_cast<int>(twos));
  }
}

void log_each(std::span<double> values) {
  for (double& value : values) {
    int twos = 0;
    double rest = std::frexp(value, &twos);
    if (rest < std::numbers::sqrt2 / 2) rest *= 2, --twos;
    const double x = (rest - 1) / (rest + 1);
    value = twos * std::numbers::ln2 + x * polynomial(series::kLog, x * x);
  }
}

bool scale_to_sums(const PerResiduePair& matrix, const PerResidue& p, const PerResidue& q, double tolerance,
                   Scaling& scaling) {
  for (int round = 0; round < kMostScalingRounds; ++round) {
    const PerResidue row_sums = multiply(matrix, scaling.columns);
    for (int i = 0; i < kStandardResidues; ++i) scaling.rows[i] = p[i] / row_sums[i];
    const PerResidue column_sums = multiply(matrix, scaling.rows);
    double error = 0;
    for (int j = 0; j < kStandardResidues; ++j) {
      error += std::abs(scaling.columns[j] * column_sums[j] - q[j]);
      scaling.columns[j] = q[j] / column_sums[j];
    }
    if (error < tolerance) return true;
  }
  return false;
}

}  // namespace shardblast::kernels::reference
