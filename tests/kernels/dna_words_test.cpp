// Every back end's seeds against the reference's.
#include <tuple>

#include "tests/kernels/backends.hpp"

namespace shardblast::testing {
namespace {

using kernels::first_bases;
using kernels::GpuSettings;
using kernels::kHaloBases;
using Seeds = std::vector<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>>;

struct Problem {
  std::vector<Sequence> queries;
  std::vector<Sequence> records;
  kernels::WordRule word{11, first_bases(11)};
  kernels::SeedScoring scoring{
      .reward = 2, .penalty = -3, .gaps = {5, 2}, .gapless_drop = 22, .gapped_drop = 33};
  std::int32_t trigger = 28;
  std::int32_t target = 36;
};

struct Outcome {
  Seeds seeds;  ///< subject positions count from the first record
  std::uint64_t survivors = 0;
  bool operator==(const Outcome&) const = default;
};

Outcome scan(kernels::Backend& backend, const Problem& problem) {
  Sequence bases(kHaloBases);
  std::vector<std::uint32_t> starts;
  for (const Sequence& record : problem.records) {
    starts.push_back(static_cast<std::uint32_t>(bases.size()));
    bases.insert(bases.end(), record.begin(), record.end());
  }
  Sequence packed(round_up<std::size_t>(bases.size() + kHaloBases, kernels::kWordBases) / 4);
  for (std::size_t at = 0; at < bases.size(); ++at) packed[at / 4] |= bases[at] << at % 4 * 2;
  std::vector<kernels::SeedQuery> queries;
  for (const Sequence& query : problem.queries) {
    const auto variety = static_cast<std::int32_t>(queries.size() % 3);
    queries.push_back({query, problem.trigger + variety, problem.target + 2 * variety});
  }

  Outcome outcome;
  std::uint32_t complete = 0;
  const auto take = [&](std::span<const kernels::Seed> seeds, std::uint32_t complete_before) {
    for (const kernels::Seed& seed : seeds) {
      EXPECT_TRUE(seed.subject_position >= complete && seed.subject_position < complete_before);
      outcome.seeds.emplace_back(seed.query, seed.query_position, seed.subject_position - kHaloBases);
    }
    complete = complete_before;
  };
  outcome.survivors =
      backend.find_seeds({queries, problem.word, problem.scoring}, *load_slab(backend, packed, starts), take)
          .survivors;
  std::ranges::sort(outcome.seeds);
  return outcome;
}

/// Queries with masks and ambiguities, and records that hold diverged pieces of them.
Problem related_sequences(std::uint64_t seed, std::size_t filler) {
  RandomSequences random(seed, 4);
  Problem problem;
  for (const std::size_t length : {3, 15, 32, 33, 64, 200, 450}) {
    const Sequence query = random.make(length);
    for (const std::size_t substitutions : {0, 3, 12, 25, 40}) {
      problem.records.push_back(concatenate(
          {random.make(random.below(filler)), random.mutate(query, substitutions, substitutions / 8)}));
    }
    // Records that continue each other, so that a run of matches crosses their edge.
    const auto middle = query.begin() + static_cast<std::ptrdiff_t>(length / 2);
    problem.records.insert(problem.records.end(),
                           {Sequence(query.begin(), middle), Sequence(middle, query.end())});
    Sequence& marked = problem.queries.emplace_back(query);
    for (std::size_t at = 70; at + 9 < length; at += random.between(30, 150)) {
      marked[at] = kernels::kNoBase;
      for (std::size_t masked = at + 4; masked < at + 9; ++masked) marked[masked] |= kernels::kUnseeded;
    }
  }
  return problem;
}

class SeedScan : public BackendTest {
 protected:
  /// Returns the seeds found.
  std::size_t expect_as_reference(const Problem& problem) {
    const Outcome expected = scan(*kernels::make_reference_backend(), problem);
    const Outcome found = scan(backend(), problem);
    EXPECT_EQ(found.seeds, expected.seeds);
    EXPECT_EQ(found.survivors, expected.survivors);
    return expected.seeds.size();
  }
};

INSTANTIATE_TEST_SUITE_P(
    All, SeedScan,
    ::testing::Values(BackendCase{.name = "Cpu"}, BackendCase{.name = "CpuFlooded", .most_seeds = 50},
                      BackendCase{.name = "Gpu", .gpu = GpuSettings{}},
                      BackendCase{.name = "GpuFlooded", .gpu = GpuSettings{.scratch_bytes = 2048}}),
    case_name);

TEST_P(SeedScan, FindsOneSeedForARunAndAnotherWhereARecordStartsWithinIt) {
  const Sequence query = RandomSequences(1, 4).make(100);
  const Problem problem{
      .queries = {query},
      .records = {Sequence(query.begin(), query.begin() + 40), Sequence(query.begin() + 40, query.end())},
      .word = {28, first_bases(28)}};
  EXPECT_EQ(scan(backend(), problem).seeds, (Seeds{{0, 0, 0}, {0, 40, 40}}));
}

TEST_P(SeedScan, AgreesForEachLengthOfWord) {
  for (const std::uint32_t length : {4, 7, 11, 12, 16, 28, 31, 32}) {
    Problem problem = related_sequences(length, 60);
    problem.word = {length, first_bases(length)};
    EXPECT_GT(expect_as_reference(problem), 15) << length;
  }
}

TEST_P(SeedScan, AgreesForTemplatesWithOneHitAndTwo) {
  for (const std::uint32_t window : {0, 18, 32, 40, 63}) {
    Problem problem = related_sequences(window, 60);
    problem.word = {18, 0x4'5145'0451, window};
    EXPECT_GT(expect_as_reference(problem), 15) << window;
  }
}

TEST_P(SeedScan, AgreesAcrossTilesAndForLinearGapCosts) {
  Problem problem = related_sequences(2, 4000);
  problem.word = {14, first_bases(14)};
  problem.scoring = {.reward = 2, .penalty = -4, .gaps = {0, 5}, .gapless_drop = 20, .gapped_drop = 26};
  problem.target = 70;
  EXPECT_GT(expect_as_reference(problem), 30);
}

TEST_P(SeedScan, LosesNoSeedInRepeats) {
  RandomSequences random(3, 4);
  const Sequence unit = random.make(17);
  Sequence satellite;
  for (int copy = 0; copy < 25; ++copy) satellite = concatenate({satellite, random.mutate(unit, 3, 0)});
  const Problem problem{.queries = {Sequence(300, 0), satellite},
                        .records = {concatenate({random.make(50), Sequence(400, 0), random.make(50)}),
                                    satellite, Sequence(90, 0)}};
  EXPECT_GT(expect_as_reference(problem), 1000);
}

}  // namespace
}  // namespace shardblast::testing
