#include "tests/kernels/protein_scan.hpp"

namespace shardblast::testing {
namespace {

using kernels::FilterForm;
using kernels::GpuSettings;
using kernels::ScoreForm;

INSTANTIATE_TEST_SUITE_P(
    All, ProteinScan,
    ::testing::ValuesIn(with_gpu_cases(
        {{.name = "GpuWgmmaDpx", .gpu = GpuSettings{.filter = FilterForm::kWgmma, .score = ScoreForm::kDpx}},
         {.name = "GpuMmaHalf2", .gpu = GpuSettings{.filter = FilterForm::kMma, .score = ScoreForm::kHalf2}},
         {.name = "GpuSharedInt32",
          .gpu = GpuSettings{.filter = FilterForm::kShared, .score = ScoreForm::kInt32}},
         {.name = "GpuLittleScratch", .gpu = GpuSettings{.scratch_bytes = 4096}},
         {.name = "CpuFewSeeds", .most_seeds = 7}})),
    case_name);

TEST_P(ProteinScan, AgreesAtTheEdgesOfBlocksTilesWarpsAndWindows) {
  RandomSequences random(1, kProteinLetters);
  Problem problem{
      .queries = of_lengths(
          random, {1, 2, 7, 8, 9, 15, 16, 17, 25, 26, 32, 33, 128, 129, 249, 250, 512, 513, 1016, 1017}),
      .subjects = of_lengths(random, {1, 2, 7, 8, 9, 16, 31, 32, 33, 63, 64, 65, 255, 1024, 1025}),
      .thresholds = {std::nullopt}};
  EXPECT_EQ(expect_as_reference(problem), problem.queries.size() * problem.subjects.size());
  problem.thresholds = {4, 9, 16, 25};
  EXPECT_GT(expect_as_reference(problem), 50);
}

TEST_P(ProteinScan, AgreesOnManySubjectsWithThresholdsByLength) {
  RandomSequences random(2);
  Problem problem{.thresholds = {10, 14, std::nullopt, 18}, .slope = 559, .lowest_score = 22};
  for (int count = 0; count < 24; ++count) problem.queries.push_back(random.make(random.between(5, 150)));
  for (std::size_t count = 0; count < 333; ++count) {
    problem.subjects.push_back(count % 5 == 0 ? random.mutate(problem.queries[count % 24], 50, 4)
                                              : random.make(random.between(1, 140)));
  }
  EXPECT_GT(expect_as_reference(problem), 500);
}

TEST_P(ProteinScan, AgreesWhenASlabIsScannedAgainOrReloaded) {
  RandomSequences random(10);
  Problem problem{.thresholds = {5}};
  const auto slab = backend().make_slab();
  const auto expect_agreement = [&] {
    const Pairs expected = scan(*kernels::make_reference_backend(), problem).pairs;
    EXPECT_FALSE(expected.empty());
    EXPECT_EQ(scan(backend(), problem, *slab).pairs, expected);
  };
  for (const auto& subjects :
       {of_lengths(random, {40, 90, 60, 200, 75, 120}), of_lengths(random, {40, 90, 60, 200, 75, 120}),
        of_lengths(random, {150, 30, 260, 55, 80, 45, 100})}) {
    problem.subjects = subjects;
    load_subjects(*slab, problem.subjects);
    for (const std::int32_t slope : {400, 400, 300, 400}) {
      problem.queries = of_lengths(random, {50, 150, 80, 300});
      problem.slope = slope;
      expect_agreement();
    }
  }
}

TEST_P(ProteinScan, AgreesForOtherMatricesAndGapCosts) {
  RandomSequences random(3, kProteinLetters);
  Problem problem{.queries = of_lengths(random, {12, 90, 300, 700}), .thresholds = {std::nullopt, 30}};
  for (std::size_t count = 0; count < 40; ++count)
    problem.subjects.push_back(random.mutate(problem.queries[count % 4], 2 * count, 5));
  for (const auto& [matrix, gaps] :
       {std::pair{"PAM30", GapCosts{5, 2}}, {"PAM250", {21, 1}}, {"BLOSUM45", {10, 3}}}) {
    problem.matrix = matrix;
    problem.gaps = gaps;
    EXPECT_GT(expect_as_reference(problem), 80) << matrix;
  }
}

TEST_P(ProteinScan, AGiantSelfHitHasItsScoreAndLeavesTheNextQueryAlone) {
  RandomSequences random(4);
  const Sequence giant = random.make(35'000);
  const ScoreMatrix matrix = load_substitution("BLOSUM62").scores;
  std::int32_t self_score = 0;
  for (const Letter letter : giant) self_score += matrix[letter][letter];
  // A query of every length modulo a segment ends in a strong hit, and an unrelated one follows.
  Problem problem{.queries = {giant, random.make(40)}, .subjects = {giant}, .thresholds = {100}};
  Pairs expected{{0, 0, self_score}};
  for (std::size_t length = 100; length < 132; ++length) {
    std::int32_t score = 0;
    for (const Letter letter : Letters(giant).first(length)) score += matrix[letter][letter];
    expected.emplace_back(problem.queries.size(), 0, score);
    problem.queries.emplace_back(giant.begin(), giant.begin() + static_cast<std::ptrdiff_t>(length));
    problem.queries.push_back(random.make(length));
  }
  EXPECT_EQ(scan(backend(), problem).pairs, expected);
}

TEST_P(ProteinScan, AgreesForProfilesAloneAndBesideSequences) {
  RandomSequences random(12);
  Problem problem{.queries = of_lengths(random, {1, 9, 33, 130, 500, 700, 1017, 1100, 1300}),
                  .thresholds = {20, 35, 50}};
  for (std::size_t count = 0; count < 27; ++count) {
    const Sequence& query = problem.queries[count % 9];
    problem.subjects.push_back(
        random.mutate(Letters(query).last(std::min<std::size_t>(query.size(), 90)), 25, 2));
  }
  for (const std::uint32_t shapes : {0U, 2U}) {
    problem.seed_shapes = shapes;
    problem.has_own_rows = {false};
    const Pairs of_sequences = scan(backend(), problem).pairs;
    for (const std::vector<bool>& has_own_rows : {std::vector{true}, std::vector{true, false}}) {
      problem.has_own_rows = has_own_rows;
      EXPECT_GT(expect_as_reference(problem), 12) << shapes;
      EXPECT_NE(scan(backend(), problem).pairs, of_sequences) << shapes;
    }
  }
}

}  // namespace
}  // namespace shardblast::testing
