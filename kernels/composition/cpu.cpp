#include "kernels/composition/contract.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/composition/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Reals = hn::CappedTag<double, 8>;
using Bits = hn::RebindToUnsigned<Reals>;
using Real = hn::Vec<Reals>;

HWY_INLINE Real all(double value) { return hn::Set(Reals(), value); }
HWY_INLINE hn::Vec<Bits> bits(Real value) { return hn::BitCast(Bits(), value); }

template <std::size_t kTerms>
HWY_INLINE Real polynomial(const std::array<double, kTerms>& coefficients, Real x) {
  Real sum = all(coefficients[0]);
  for (std::size_t at = 1; at < kTerms; ++at) sum = sum * x + all(coefficients[at]);
  return sum;
}

HWY_INLINE Real exponential(Real x) {
  x = hn::Min(hn::Max(x, all(-series::kLargestExponent)), all(series::kLargestExponent));
  const Real rounded = x * all(std::numbers::log2e) + all(series::kRounder);
  const Real twos = rounded - all(series::kRounder);
  const Real rest = x - twos * all(series::kLn2High) - twos * all(series::kLn2Low);
  const Real power = polynomial(series::kCosh, rest * rest) + rest * polynomial(series::kSinh, rest * rest);
  return hn::BitCast(Reals(), bits(power) + hn::ShiftLeft<series::kFractionBits>(bits(rounded)));
}

HWY_INLINE Real logarithm(Real value) {
  constexpr int kBias = 1023;
  const auto one = bits(all(1));
  // Carries into the exponent exactly if the fraction is at least the root of two.
  const auto exponent =
      hn::ShiftRight<series::kFractionBits>(bits(value) + one - bits(all(std::numbers::sqrt2 / 2)));
  const Real rest = hn::BitCast(Reals(), bits(value) + one - hn::ShiftLeft<series::kFractionBits>(exponent));
  const Real twos =
      hn::BitCast(Reals(), bits(all(series::kRounder)) + exponent) - all(series::kRounder + kBias);
  const Real x = (rest - all(1)) / (rest + all(1));
  return twos * all(std::numbers::ln2) + x * polynomial(series::kLog, x * x);
}

template <Real kFunction(Real)>
void apply(std::span<double> values) {
  const Reals d;
  constexpr std::size_t kWidth = hn::MaxLanes(d);
  for (; values.size() >= kWidth; values = values.subspan(kWidth))
    hn::StoreU(kFunction(hn::LoadU(d, values.data())), d, values.data());
  if (values.empty()) return;
  double last[kWidth] = {};
  std::ranges::copy(values, last);
  hn::StoreU(kFunction(hn::LoadU(d, last)), d, last);
  std::copy_n(last, values.size(), values.begin());
}

void exp_in_lanes(std::span<double> values) { apply<exponential>(values); }
void log_in_lanes(std::span<double> values) { apply<logarithm>(values); }

/// Four lanes divide a row evenly.
using RowLanes = hn::CappedTag<double, 4>;
constexpr std::size_t kRowWidth = hn::MaxLanes(RowLanes());
using RowParts = std::array<hn::Vec<RowLanes>, kStandardResidues / kRowWidth>;

HWY_INLINE RowParts multiply(const PerResiduePair& matrix, const PerResidue& weights) {
  const RowLanes d;
  RowParts sums;
  for (auto& sum : sums) sum = hn::Zero(d);
  for (std::size_t i = 0; i < kStandardResidues; ++i) {
    for (std::size_t part = 0; part < sums.size(); ++part)
      sums[part] += hn::Set(d, weights[i]) * hn::LoadU(d, &matrix[i * kStandardResidues + part * kRowWidth]);
  }
  return sums;
}

bool scale_in_lanes(const PerResiduePair& matrix, const PerResidue& p, const PerResidue& q, double tolerance,
                    Scaling& scaling) {
  const RowLanes d;
  for (int round = 0; round < kMostScalingRounds; ++round) {
    const RowParts row_sums = multiply(matrix, scaling.columns);
    for (std::size_t i = 0; i < kStandardResidues; i += kRowWidth)
      hn::StoreU(hn::LoadU(d, &p[i]) / row_sums[i / kRowWidth], d, &scaling.rows[i]);
    const RowParts column_sums = multiply(matrix, scaling.rows);
    PerResidue errors;
    for (std::size_t j = 0; j < kStandardResidues; j += kRowWidth) {
      const auto wanted = hn::LoadU(d, &q[j]);
      const auto sums = column_sums[j / kRowWidth];
      hn::StoreU(hn::Abs(hn::LoadU(d, &scaling.columns[j]) * sums - wanted), d, &errors[j]);
      hn::StoreU(wanted / sums, d, &scaling.columns[j]);
    }
    if (std::accumulate(errors.begin(), errors.end(), 0.0) < tolerance) return true;
  }
  return false;
}

}  // namespace
}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shardblast::kernels::cpu {

HWY_EXPORT(exp_in_lanes);
HWY_EXPORT(log_in_lanes);
HWY_EXPORT(scale_in_lanes);

void exp_each(std::span<double> values) { HWY_DYNAMIC_DISPATCH(exp_in_lanes)(values); }

void log_each(std::span<double> values) { HWY_DYNAMIC_DISPATCH(log_in_lanes)(values); }

bool scale_to_sums(const PerResiduePair& matrix, const PerResidue& p, const PerResidue& q, double tolerance,
                   Scaling& scaling) {
  return HWY_DYNAMIC_DISPATCH(scale_in_lanes)(matrix, p, q, tolerance, scaling);
}

}  // namespace shardblast::kernels::cpu
#endif
