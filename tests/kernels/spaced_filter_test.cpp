#include "kernels/spaced_filter/reference.hpp"
#include "sequence/alphabet.hpp"
#include "tests/kernels/protein_scan.hpp"

namespace shardblast::testing {
namespace {

TEST(ReferenceSpacedFilter, NeedsThreeClassesAndAgreeingSurroundings) {
  const auto seeded = [](const std::string& query, const std::string& subject) {
    return kernels::reference::spaced_score({encode(query), &blosum62()}, encode(subject), 1);
  };
  EXPECT_EQ(seeded("WADWADWADW", "WADWADWADW"), 4 * 11 + 3 * 4 + 3 * 6);
  EXPECT_EQ(seeded("WADWADWADW", "WCDWWDWADW"),
            4 * 11 + 0 - 3 + 4 + 3 * 6);  // C for A; the shape skips the fifth
  EXPECT_EQ(seeded("WADWADWADW", "WWDWADWADW"), std::nullopt);
  EXPECT_EQ(seeded("WAWWAWWAWW", "WAWWAWWAWW"), std::nullopt);
  EXPECT_EQ(seeded("WXDWADWADW", "WXDWADWADW"), std::nullopt);
  const auto flanked = [](char flank) {
    return std::string(9, flank) + "WADWADWADW" + std::string(13, flank);
  };
  EXPECT_EQ(seeded(flanked('G'), flanked('L')), std::nullopt);
  EXPECT_EQ(seeded(flanked('I'), flanked('L')), 74 + 22 * 2);
}

TEST_P(ProteinScan, SeedsAgreeAtTheEdgesOfSequencesAndWithRareLetters) {
  RandomSequences random(6);
  RandomSequences any_letter(7, kProteinLetters);
  const Sequence source = random.make(140);
  Problem problem{.thresholds = {1, 25, 45}, .slope = 559};
  for (const std::size_t length : {1, 9, 10, 15, 16, 17, 22, 23, 31, 32, 33, 63, 64, 65, 97}) {
    for (std::vector<Sequence>* side : {&problem.queries, &problem.subjects}) {
      side->push_back(any_letter.mutate(Letters(source).first(length), 15, 0));
      side->push_back(any_letter.mutate(Letters(source).last(length), 30, 0));
    }
  }
  for (const std::uint32_t shapes : {1U, 8U}) {
    problem.seed_shapes = shapes;
    EXPECT_GT(expect_as_reference(problem), 50) << shapes;
  }
}

TEST_P(ProteinScan, SeedsPassAPairAtItsScoreAndNotOneAbove) {
  const ScoreMatrix matrix = load_substitution("BLOSUM62").scores;
  RandomSequences random(8);
  Problem problem{.subjects = {random.make(300)}, .thresholds = {}, .seed_shapes = 4};
  for (int copy = 0; copy < 60; ++copy) {
    const Letters piece = Letters(problem.subjects[0]).subspan(random.below(220), random.between(20, 80));
    const Sequence query = concatenate(
        {random.make(random.below(40)), random.mutate(piece, 45, 0), random.make(random.below(40))});
    const auto score =
        kernels::reference::spaced_score({query, &matrix}, problem.subjects[0], problem.seed_shapes);
    if (!score || score >= kernels::kLargestThreshold) continue;
    problem.queries.insert(problem.queries.end(), 2, query);
    problem.thresholds.insert(problem.thresholds.end(), {score, score.value() + 1});
  }
  ASSERT_GT(problem.queries.size(), 60);
  const Pairs found = scan(backend(), problem).pairs;
  EXPECT_EQ(2 * found.size(), problem.queries.size());
  for (const auto& pair : found) EXPECT_EQ(std::get<0>(pair) % 2, 0);
}

TEST_P(ProteinScan, SeedsFindTheFramesOfShortReads) {
  Sequence peptide;
  for (const char symbol : std::string_view("WDVKFLGGYQIVGAVWLLHRC")) peptide.push_back(residue(symbol));
  // The flanks agree with nothing outside a query.
  const Sequence flank(30, residue('E'));
  Problem problem{.subjects = {concatenate({flank, peptide, flank})}, .thresholds = {40}, .seed_shapes = 2};
  for (auto end = peptide.begin() + 10; end != peptide.end(); ++end)
    problem.queries.emplace_back(peptide.begin(), end);
  EXPECT_EQ(expect_as_reference(problem), problem.queries.size());
}

TEST_P(ProteinScan, SeedsLoseNoPairWhenRepeatsFloodThem) {
  RandomSequences random(9);
  const Sequence unit = random.make(9);
  const Sequence repeat = concatenate({unit, unit, unit, unit});
  Problem problem{.thresholds = {40, 120}, .seed_shapes = 2};
  for (int count = 0; count < 140; ++count) problem.queries.push_back(random.mutate(repeat, 20, 0));
  for (int count = 0; count < 35; ++count) problem.subjects.push_back(random.mutate(repeat, 20, 0));
  EXPECT_GT(expect_as_reference(problem), 2000);
}

}  // namespace
}  // namespace shardblast::testing
