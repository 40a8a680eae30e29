#include <gtest/gtest.h>

#include <cmath>

#include "protein/scan.hpp"
#include "protein/setup.hpp"
#include "tests/support/profiles.hpp"
#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {
namespace {

/// In whole scores, against a subject of 370 residues.
struct Thresholds {
  int marking;
  int passing;
};

Thresholds thresholds(std::size_t query_length, double letters, const SearchOptions& options = {}) {
  const Substitution matrix = load_substitution("BLOSUM62");
  const Sequence query(query_length, 0);
  const kernels::ScanQuery scanned =
      ResidueScan(resolve(options), matrix, kGaps, static_cast<std::uint64_t>(letters))
          .query({query, &matrix.scores}, 0);
  const int passing = scanned.filter_term.value() / 256 + static_cast<int>(std::log(370) / matrix.lambda);
  return {passing - scanned.band_lead, passing};
}

TEST(BandLevels, AreOnlyForLongQueriesAndLargeDatabases) {
  const auto has_band = [](Thresholds both) { return both.marking < both.passing; };
  EXPECT_TRUE(has_band(thresholds(160, 2e8)));
  EXPECT_FALSE(has_band(thresholds(159, 2e8)));
  EXPECT_FALSE(has_band(thresholds(400, 1e6)));
  EXPECT_FALSE(has_band(thresholds(400, 2e8, {.evalue = 1000})));
}

TEST(BandLevels, StayWellBelowTheWeakestHit) {
  for (const double letters : {2e7, 2e8, 1e9, 4e11}) {
    const ProteinScoring scoring = make_protein_scoring(resolve({}), static_cast<std::uint64_t>(letters));
    for (const std::size_t length : {160, 400, 5000}) {
      const Thresholds both = thresholds(length, letters);
      EXPECT_GT(scoring.statistics.evalue(1.14 * both.passing, length, 370), 10) << letters << ' ' << length;
      EXPECT_GE(both.passing - both.marking, 12);
    }
  }
}

}  // namespace
}  // namespace shardblast::testing
