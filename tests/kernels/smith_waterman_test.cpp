#include "kernels/smith_waterman/contract.hpp"

#include "sequence/alphabet.hpp"
#include "tests/kernels/protein_scan.hpp"

namespace shardblast::testing {
namespace {

using kernels::LocalEnd;

class LocalEnds : public BackendTest {};
INSTANTIATE_TEST_SUITE_P(All, LocalEnds, ::testing::ValuesIn(cpu_cases()), case_name);

TEST(ReferenceLocalEnd, BridgesAGapThatPays) {
  const auto end = [](const std::string& query, const std::string& subject) {
    return kernels::reference::find_local_end({encode(query), &blosum62()}, encode(subject), kGaps);
  };
  EXPECT_EQ(end("WWCC", "DWWAAACCD"), (LocalEnd{22 - 14 + 18, 4, 8}));
  EXPECT_EQ(end("WWC", "DWWDDDCD"), (LocalEnd{22, 2, 3}));
  EXPECT_EQ(end("W", "D"), LocalEnd{});
}

TEST(ReferenceLocalEnd, ScoresAProfileByItsRowsAndNotItsLetters) {
  std::vector<ScoreRow> rows(3);
  rows[1][residue('C')] = 5;
  rows[2][residue('D')] = 7;
  EXPECT_EQ(kernels::reference::find_local_end({encode("WWW"), ScoreRows(rows)}, encode("WWWCDA"), kGaps),
            (LocalEnd{12, 3, 5}));
}

TEST_P(LocalEnds, MatchTheReference) {
  const ScoreMatrix matrix = load_substitution("PAM30").scores;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    RandomSequences random(seed, seed % 3 == 0 ? 3 : kProteinLetters);
    const Sequence query =
        random.make(seed == 0 ? 5500 : random.between(1, 130));  // the first overflows 16 bits
    const Sequence subject = seed == 0 ? query : random.mutate(query, random.below(60), random.below(10));
    const GapCosts gaps{static_cast<int>(random.between(0, 12)), static_cast<int>(random.between(1, 3))};
    const std::vector<ScoreRow> rows = varied_rows(query, matrix, seed);
    const Profile profile{query, seed % 5 < 3 ? &matrix : ScoreRows(rows)};
    const LocalEnd expected = kernels::reference::find_local_end(profile, subject, gaps);
    ASSERT_EQ(kernels::cpu::find_local_end(profile, subject, gaps), expected) << "seed " << seed;
    ASSERT_EQ(kernels::cpu::find_local_end(profile, subject, gaps, expected.score), expected)
        << "seed " << seed;
  }
}

/// Each lane has a run of the query, and a long gap crosses many. Scores lie on both sides of a byte's limit.
TEST_P(LocalEnds, FollowGapsAcrossLanes) {
  const ScoreMatrix blosum = load_substitution("BLOSUM62").scores;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    RandomSequences random(seed);
    const int scale = seed % 4 == 0 ? 32 : 1;
    const ScoreMatrix matrix = scaled(blosum, scale);
    const Sequence head = random.make(random.between(1, 40));
    const Sequence tail = random.make(random.between(1, 40));
    const Sequence query = concatenate(
        {random.make(random.below(seed % 2 == 0 ? 10 : 400)), head, random.make(random.below(150)), tail});
    const Sequence subject = concatenate({head, random.make(random.below(3)), tail});
    const GapCosts gaps{scale * static_cast<int>(random.below(13)),
                        scale * static_cast<int>(random.between(1, 2))};
    const std::vector<ScoreRow> rows = varied_rows(query, matrix, seed);
    const Profile profile{query, seed % 5 < 3 ? &matrix : ScoreRows(rows)};
    const LocalEnd expected = kernels::reference::find_local_end(profile, subject, gaps);
    for (const std::int32_t known : {kernels::kNoKnownScore, expected.score})
      ASSERT_EQ(kernels::cpu::find_local_end(profile, subject, gaps, known), expected) << "seed " << seed;
  }
}

// A GPU gives each pair fewer threads when there are more pairs, and a thread from 16 to 32 columns.
TEST_P(ProteinScan, AgreesForEachShareOfAQueryAmongThreads) {
  RandomSequences random(11);
  const Sequence source = random.make(560);
  Problem problem;
  for (const std::size_t length :
       {17, 23, 26, 32, 37, 63, 70, 100, 130, 161, 200, 225, 257, 330, 420, 500, 560})
    problem.queries.emplace_back(source.begin(), source.begin() + static_cast<std::ptrdiff_t>(length));
  for (const std::size_t subjects : {4, 7, 64}) {
    while (problem.subjects.size() < subjects)
      problem.subjects.push_back(
          random.mutate(Letters(source).first(problem.subjects.size() < 7 ? 560 : 70), 40, 5));
    EXPECT_EQ(expect_as_reference(problem), problem.queries.size() * subjects);
  }
}

TEST_P(ProteinScan, AgreesOnLongPairsWithGapsAcrossEveryPass) {
  RandomSequences random(5);
  Problem problem{.queries = of_lengths(random, {1537, 2600, 4700})};
  for (const Sequence& query : problem.queries) problem.subjects.push_back(random.mutate(query, 55, 5));
  EXPECT_EQ(expect_as_reference(problem), 9);
}

TEST_P(ProteinScan, ScoresExactlyAroundEachLimitOfItsLanes) {
  // Runs of W and A with self scores on both sides of 255, 2,048, 31,743 (the largest half, as bits) and
  // 32,767.
  Problem problem{.thresholds = {kernels::kLargestThreshold}};
  for (const auto& [w, a] : {std::pair<std::size_t, std::size_t>{22, 3},
                             {21, 6},
                             {20, 9},
                             {186, 1},
                             {2862, 1},
                             {2886, 0},
                             {2955, 1},
                             {2978, 2},
                             {2979, 0}}) {
    const Sequence sequence = concatenate({Sequence(w, residue('W')), Sequence(a, residue('A'))});
    problem.queries = {sequence};
    problem.subjects.assign(11, sequence);
    const auto score = static_cast<std::int32_t>(11 * w + 4 * a);
    const Pairs found = scan(backend(), problem).pairs;
    ASSERT_EQ(found.size(), score >= kernels::kLargestThreshold ? 11 : 0) << score;
    for (const auto& pair : found) ASSERT_EQ(std::get<2>(pair), score);
  }
}

}  // namespace
}  // namespace shardblast::testing
