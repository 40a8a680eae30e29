// Every back end's scan against the reference's: the same pairs pass, with the same scores.
#include <tuple>

#include "kernels/block_filter/contract.hpp"
#include "kernels/block_filter/reference.hpp"
#include "kernels/common/host_slab.hpp"
#include "kernels/spaced_filter/reference.hpp"
#include "scoring/substitution.hpp"
#include "tests/kernels/backends.hpp"

namespace shardblast::testing {
namespace {

using kernels::FilterForm;
using kernels::GpuSettings;
using kernels::ScoreForm;
using Pairs = std::vector<std::tuple<std::uint32_t, std::uint32_t, std::int32_t>>;

struct Problem {
  std::vector<Sequence> queries;
  std::vector<Sequence> subjects;
  /// For each query in turn, round and round; nothing for no filter.
  std::vector<std::optional<int>> thresholds{std::nullopt};
  std::int32_t slope = 0;
  std::int32_t lowest_score = 0;
  std::string matrix = "BLOSUM62";
  GapCosts gaps{11, 1};
  std::uint32_t seed_shapes = 0;
};

struct Outcome {
  Pairs pairs;
  kernels::ScanCounts counts;
};

void load_subjects(kernels::Slab& slab, const std::vector<Sequence>& subjects) {
  Sequence letters;
  std::vector<std::uint32_t> bounds{0};
  for (const Sequence& subject : subjects) {
    letters.insert(letters.end(), subject.begin(), subject.end());
    bounds.push_back(static_cast<std::uint32_t>(letters.size()));
  }
  load_letters(slab, letters, bounds);
}

/// `slab` holds the problem's subjects.
Outcome scan(kernels::Backend& backend, const Problem& problem, const kernels::Slab& slab) {
  const ScoreMatrix matrix = load_substitution(problem.matrix).scores;
  std::vector<kernels::ScanQuery> queries;
  for (const Sequence& query : problem.queries) {
    std::optional<int> term = problem.thresholds[queries.size() % problem.thresholds.size()];
    if (term) *term *= 1 << kernels::kTermBits;
    queries.push_back({query, term, problem.lowest_score});
  }
  Outcome outcome;
  outcome.counts = backend.scan_proteins({queries, &matrix, problem.gaps, problem.slope, problem.seed_shapes},
                                         slab, [&](std::span<const kernels::ScoredPair> pairs) {
                                           for (const auto& pair : pairs)
                                             outcome.pairs.emplace_back(pair.query, pair.subject, pair.score);
                                         });
  std::ranges::sort(outcome.pairs);
  return outcome;
}

Outcome scan(kernels::Backend& backend, const Problem& problem) {
  const auto slab = backend.make_slab();
  load_subjects(*slab, problem.subjects);
  return scan(backend, problem, *slab);
}

class ProteinScan : public BackendTest {
 protected:
  /// Returns the pairs found.
  std::size_t expect_as_reference(const Problem& problem) {
    const Outcome expected = scan(*kernels::make_reference_backend(), problem);
    const Outcome found = scan(backend(), problem);
    EXPECT_EQ(found.pairs, expected.pairs);
    EXPECT_EQ(found.counts.survivors, expected.counts.survivors);
    EXPECT_EQ(found.counts.scored_cells, expected.counts.scored_cells);
    return expected.pairs.size();
  }
};

INSTANTIATE_TEST_SUITE_P(
    All, ProteinScan,
    ::testing::ValuesIn(with_gpu_cases(
        {{.name = "GpuWgmmaDpx",
          .gpu = GpuSettings{.filter = FilterForm::kWarpgroup, .score = ScoreForm::kPacked}},
         {.name = "GpuMmaHalf2", .gpu = GpuSettings{.filter = FilterForm::kWarp, .score = ScoreForm::kHalf}},
         {.name = "GpuSharedInt32",
          .gpu = GpuSettings{.filter = FilterForm::kSharedMemory, .score = ScoreForm::kWide}},
         {.name = "GpuLittleScratch", .gpu = GpuSettings{.scratch_bytes = 4096}},
         {.name = "CpuFewSeeds", .most_seeds = 7}})),
    case_name);

std::vector<Sequence> of_lengths(RandomSequences& random, std::initializer_list<std::size_t> lengths) {
  std::vector<Sequence> sequences;
  for (const std::size_t length : lengths) sequences.push_back(random.make(length));
  return sequences;
}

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

TEST_P(ProteinScan, PassesAPairAtItsFilterScoreAndNotOneAbove) {
  const kernels::FilterMatrix matrix = kernels::make_filter_matrix(load_substitution("BLOSUM62").scores);
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    RandomSequences random(seed, kProteinLetters);
    // Each number of blocks that a sweep of twelve can leave, and then several windows.
    const std::size_t length =
        seed < 12 ? (12 + seed) * kernels::kBlock - random.below(8) : random.between(900, 2300);
    Problem problem{.subjects = {random.make(length)}, .thresholds = {}};
    for (int copy = 0; copy < 8; ++copy) {
      const Letters piece =
          Letters(problem.subjects[0]).subspan(random.below(problem.subjects[0].size() - 29), 30);
      const Sequence query = concatenate({random.make(random.below(copy == 0 ? 1300 : 280)),
                                          random.mutate(piece, 30, 0), random.make(random.below(9))});
      const int score = kernels::reference::filter_score(query, problem.subjects[0], matrix);
      problem.queries.insert(problem.queries.end(), 2, query);
      problem.thresholds.insert(problem.thresholds.end(), {score, score + 1});
    }
    const Pairs found = scan(backend(), problem).pairs;
    ASSERT_EQ(found.size(), 8) << "seed " << seed;
    for (const auto& pair : found) ASSERT_EQ(std::get<0>(pair) % 2, 0) << "seed " << seed;
  }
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

TEST_P(ProteinScan, TranslatesRunsAsTheReferenceDoes) {
  RandomSequences random(6, 256);
  const Sequence packed = random.make(400);
  std::vector<std::uint32_t> first_bases;
  std::vector<std::uint32_t> bounds{0};
  for (const std::uint32_t codons : {1, 2, 10, 11, 31, 32, 33, 64, 65, 300}) {
    // The runs end in each frame, as late in the slab as they may.
    first_bases.push_back(4 * 400 - 2 * kernels::kWordBases - 3 * codons - codons % 3);
    bounds.insert(bounds.end(), {bounds.back() + codons, bounds.back() + 2 * codons});
  }
  kernels::Translation job{.first_bases = first_bases, .bounds = bounds};
  for (Letter& letter : job.code.residues) letter = static_cast<Letter>(random.below(kStandardResidues));
  const auto reference = kernels::make_reference_backend();
  kernels::HostSlab expected;
  reference->translate(job, *load_slab(*reference, packed, {0}), expected);
  const auto proteins = backend().make_slab();
  backend().translate(job, *load_slab(backend(), packed, {0}), *proteins);

  // A GPU's slab cannot be read back, but with these scores only a protein's equal reaches its length.
  ScoreMatrix identity{};
  for (int letter = 0; letter < kProteinLetters; ++letter) identity[letter][letter] = 1;
  std::vector<kernels::ScanQuery> queries;
  queries.reserve(expected.size());
  for (std::uint32_t index = 0; index < expected.size(); ++index)
    queries.push_back({expected[index], std::nullopt, static_cast<std::int32_t>(expected[index].size())});
  std::ptrdiff_t equal = 0;
  backend().scan_proteins(
      {queries, &identity, {11, 1}}, *proteins, [&](std::span<const kernels::ScoredPair> pairs) {
        equal += std::ranges::count_if(pairs, [](const auto& pair) { return pair.query == pair.subject; });
      });
  EXPECT_EQ(equal, 20);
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
        kernels::reference::seeded_score(query, problem.subjects[0], matrix, problem.seed_shapes);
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
