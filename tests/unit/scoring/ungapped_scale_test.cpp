#include "scoring/ungapped_scale.hpp"

#include <gmock/gmock.h>

#include "scoring/karlin_series.hpp"
#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {
namespace {

/// From a mean score that is well below 0 to one that barely is.
TEST(KarlinSeries, AnEstimateIsWithinItsError) {
  for (const double gain : {0.05, 0.15, 0.25, 0.3, 0.34, 0.37, 0.39}) {
    const ScoreChances scores{-2, {1 - gain, 0, 0, 0, 0, gain}};
    const double lambda = fit_ungapped_scale(scores.lowest, scores.chances, std::nullopt).value().lambda;
    const auto [sum, error] = estimate_karlin_series(scores, lambda);
    EXPECT_NEAR(sum, sum_karlin_series(scores, lambda), error) << gain;
    EXPECT_TRUE(lambda < 0.25 || error < 1e-3) << gain;
  }
}

TEST(UngappedScale, AnEstimateGivesTheSameWholeScore) {
  constexpr double kBits = 22;
  for (const char* name : {"BLOSUM45", "BLOSUM62", "PAM30", "PAM250"}) {
    const Substitution matrix = load_substitution(name);
    for (std::uint64_t seed = 0; seed < 1000; ++seed) {
      RandomSequences random(seed, static_cast<int>(1 + seed % kStandardResidues));
      const Sequence query = random.make(random.between(3, 60));
      const auto fitted = fit_ungapped_scale(matrix, query, std::nullopt);
      const auto estimate = estimate_ungapped_scale(matrix, query, std::nullopt, kBits);
      ASSERT_EQ(estimate.has_value(), fitted.has_value());
      if (!estimate || !fitted) continue;
      ASSERT_EQ(estimate->lambda, fitted->lambda);
      ASSERT_EQ(std::floor(estimate->score(kBits)), std::floor(fitted->score(kBits))) << name << ' ' << seed;
    }
  }
}

}  // namespace
}  // namespace shardblast::testing
