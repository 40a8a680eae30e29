#include "kernels/composition/contract.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "tests/kernels/backends.hpp"

namespace shardblast::testing {
namespace {

class RealMath : public BackendTest {
 protected:
  double draw(double lowest, double highest) {
    return std::uniform_real_distribution(lowest, highest)(random_);
  }

  kernels::PerResidue draw_frequencies() {
    kernels::PerResidue values;
    for (double& value : values) value = draw(0.01, 1);
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    for (double& value : values) value /= sum;
    return values;
  }

 private:
  std::mt19937_64 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};
INSTANTIATE_TEST_SUITE_P(All, RealMath, ::testing::ValuesIn(cpu_cases()), case_name);

std::vector<double> applied(void (*function)(std::span<double>), std::vector<double> values) {
  function(values);
  return values;
}

constexpr double kFewPlaces = 1e-15;

TEST_P(RealMath, ExponentialsMatchTheReferenceAndAreAccurate) {
  for (std::vector<double> values{0, 700, -700}; values.size() < 200;) {
    values.push_back(values.size() % 2 == 0 ? draw(-700, 700) : draw(-3, 3));
    const std::vector<double> found = applied(kernels::cpu::exp_each, values);
    ASSERT_EQ(found, applied(kernels::reference::exp_each, values));
    ASSERT_NEAR(found.back() / std::exp(values.back()), 1, kFewPlaces) << values.back();
  }
  EXPECT_EQ(applied(kernels::cpu::exp_each, {1e9, -1e9}), applied(kernels::reference::exp_each, {700, -700}));
}

TEST_P(RealMath, LogarithmsMatchTheReferenceAndAreAccurate) {
  constexpr double kEdge = std::numbers::sqrt2 / 2;
  for (std::vector<double> values{1, 2, kEdge, std::nextafter(kEdge, 0)}; values.size() < 200;) {
    values.push_back(std::exp(values.size() % 2 == 0 ? draw(-700, 700) : draw(-1, 1)));
    const std::vector<double> found = applied(kernels::cpu::log_each, values);
    ASSERT_EQ(found, applied(kernels::reference::log_each, values));
    ASSERT_NEAR(found.back() / std::log(values.back()), 1, kFewPlaces) << values.back();
  }
}

TEST_P(RealMath, ScalingMatchesTheReferenceAndReachesTheSums) {
  constexpr std::size_t kN = kStandardResidues;
  for (int round = 0; round < 50; ++round) {
    kernels::PerResiduePair matrix;
    for (std::size_t i = 0; i < kN; ++i) {
      for (std::size_t j = 0; j <= i; ++j) matrix[i * kN + j] = matrix[j * kN + i] = std::exp(draw(-3, 3));
    }
    const kernels::PerResidue p = draw_frequencies();
    const kernels::PerResidue q = draw_frequencies();
    kernels::Scaling found{.rows = {}, .columns = q};
    kernels::Scaling expected = found;
    ASSERT_TRUE(kernels::cpu::scale_to_sums(matrix, p, q, 1e-9, found));
    ASSERT_TRUE(kernels::reference::scale_to_sums(matrix, p, q, 1e-9, expected));
    ASSERT_EQ(found, expected);
    for (std::size_t i = 0; i < kN; ++i) {
      const double sum = std::inner_product(found.columns.begin(), found.columns.end(), &matrix[i * kN], 0.0);
      ASSERT_NEAR(found.rows[i] * sum, p[i], 1e-8);
    }
    ASSERT_FALSE(kernels::cpu::scale_to_sums(matrix, p, q, 0, found));
  }
}

}  // namespace
}  // namespace shardblast::testing
