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
  EXPECT_EQ(filter("W", "W"), 11);
  EXPECT_EQ(filter("WWWWWWWW", "DDDDDDDW"), 11);  // only the query's first letter meets the subject
  EXPECT_EQ(filter("WWWWWWWWWWWWWWWW", "DDDWWDDD"), 22 - 12);
  EXPECT_EQ(filter("WWWWWWWWWWWWWWWW", "DDDDDDDDWW"), 22);
}

TEST(ReferenceFilter, FoldsRareSubjectLetters) {
  EXPECT_EQ(filter("C", "U"), 9);
  EXPECT_EQ(filter("L", "J"), 4);
  EXPECT_EQ(filter("*", "*"), 1);
}

TEST(ReferenceFilter, SeesAShortMatchWholeAtEveryPlaceInALongSubject) {
  const std::string match(kernels::kWindowOverlap, 'W');
  for (std::size_t before = 0; before < 2100; before += kernels::kBlock) {
    ASSERT_EQ(filter(match, std::string(before, 'D') + match + std::string(2100 - before, 'D')), 11 * 64)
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
