#include <cmath>

#include "kernels/block_filter/reference.hpp"
#include "sequence/alphabet.hpp"
#include "tests/kernels/protein_scan.hpp"

namespace shardblast::testing {
namespace {

int filter(const std::string& query, const std::string& subject) {
  return kernels::reference::filter_score({encode(query), &blosum62()}, encode(subject));
}

TEST(ReferenceFilter, ClampsOnlyBetweenBlocks) {
  EXPECT_EQ(filter("H", "H"), 8);
  EXPECT_EQ(filter("HHHHHHHH", "PPPPPPPH"), 8);  // only the query's first letter meets the subject
  EXPECT_EQ(filter("HHHHHHHHHHHHHHHH", "PPPHHPPP"), 16 - 6);
  EXPECT_EQ(filter("HHHHHHHHHHHHHHHH", "PPPPPPPPHH"), 16);
}

TEST(ReferenceFilter, FoldsRareSubjectLetters) {
  EXPECT_EQ(filter("C", "U"), filter("C", "C"));
  EXPECT_EQ(filter("L", "J"), filter("L", "L"));
  EXPECT_EQ(filter("HHH", "HXH"), 16);
}

int sum_of(std::string_view symbols, const kernels::ByteRow& row) {
  int sum = 0;
  for (const char symbol : symbols) sum += row.scores[kernels::kFilterSymbols.find(symbol)];
  return sum;
}

TEST(FilterRow, KeepsEverySumAndTheLimitForAnyScores) {
  RandomSequences random(1, kProteinLetters);
  std::vector sums(kernels::kResidueSums.begin(), kernels::kResidueSums.end());
  sums.push_back(kernels::kStopSum);
  for (int trial = 0; trial < 2000; ++trial) {
    ScoreRow row{};
    for (std::int16_t& score : row) score = static_cast<std::int16_t>(random.below(30) - trial % 30);
    const kernels::ByteRow fitted = kernels::filter_row(row);
    for (const auto& [letter, added, subtracted] : sums)
      ASSERT_EQ(sum_of({&letter, 1}, fitted), sum_of(added, fitted) - sum_of(subtracted, fitted));
    for (const int score : fitted.scores) ASSERT_LE(std::abs(score), kernels::kLargestFilterScore);
    ASSERT_EQ(fitted.scores[kernels::kFilterLetters], 0);
  }
}

TEST(FilterRow, StaysCloseToBlosum62) {
  int error = 0;
  for (Letter query = 0; query < kStandardResidues; ++query) {
    const kernels::ByteRow fitted = kernels::filter_row(blosum62()[query]);
    EXPECT_GE(fitted.scores[kernels::kFoldedLetters[query]], blosum62()[query][query] - 1);
    for (Letter subject = 0; subject < kStandardResidues; ++subject)
      error += std::abs(fitted.scores[kernels::kFoldedLetters[subject]] - blosum62()[query][subject]);
  }
  EXPECT_LT(error, 130);
}

TEST(ReferenceFilter, SeesAShortMatchWholeAtEveryPlaceInALongSubject) {
  const std::string match(kernels::kWindowOverlap, 'H');
  for (std::size_t before = 0; before < 2100; before += kernels::kBlock) {
    ASSERT_EQ(filter(match, std::string(before, 'P') + match + std::string(2100 - before, 'P')), 8 * 64)
        << before;
  }
}

TEST(Windows, CoverEveryLengthWithinTheLimit) {
  for (const std::uint32_t longest : {kernels::kQueryWindow, kernels::kSubjectWindow}) {
    for (std::uint32_t length = 1; length <= 1'000'000; ++length) {
      const kernels::Windows windows(length, longest);
      const std::uint32_t last = windows.count() - 1;
      ASSERT_LT(windows.start(last), length);
      ASSERT_LE(std::max(windows.size(0), windows.size(last)), longest) << length;
    }
  }
}

TEST(LengthTerm, IsCloseToTheLogarithm) {
  for (std::uint32_t length = 1; length <= 1'000'000; length += 1 + length / 97) {
    EXPECT_NEAR(kernels::length_term(length, 512) / 512.0, std::log2(length), 0.02);
  }
}

TEST_P(ProteinScan, PassesAPairAtItsFilterScoreAndNotOneAbove) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    RandomSequences random(seed, kProteinLetters);
    // Each number of blocks that a sweep of twelve can leave, then several windows, then profiles.
    const std::size_t length =
        seed < 12 ? (12 + seed) * kernels::kBlock - random.below(8) : random.between(900, 2300);
    Problem problem{.subjects = {random.make(length)}, .thresholds = {}, .has_own_rows = {seed >= 16}};
    for (int copy = 0; copy < 8; ++copy) {
      const Letters piece =
          Letters(problem.subjects[0]).subspan(random.below(problem.subjects[0].size() - 29), 30);
      const Sequence query = concatenate({random.make(random.below(copy == 0 ? 1300 : 280)),
                                          random.mutate(piece, 30, 0), random.make(random.below(9))});
      for (const int above : {0, 1}) {
        const std::vector<ScoreRow> rows = varied_rows(query, blosum62(), problem.queries.size());
        const Profile profile{query, problem.has_own_rows[0] ? ScoreRows(rows) : &blosum62()};
        problem.queries.push_back(query);
        problem.thresholds.emplace_back(kernels::reference::filter_score(profile, problem.subjects[0]) +
                                        above);
      }
    }
    const Pairs found = scan(backend(), problem).pairs;
    ASSERT_EQ(found.size(), 8) << "seed " << seed;
    for (const auto& pair : found) ASSERT_EQ(std::get<0>(pair) % 2, 0) << "seed " << seed;
  }
}

}  // namespace
}  // namespace shardblast::testing
