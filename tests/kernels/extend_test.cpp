#include "kernels/extend/contract.hpp"

#include "scoring/substitution.hpp"
#include "tests/kernels/backends.hpp"

namespace shardblast::testing {
namespace {

using kernels::ExtensionJob;
using kernels::Ray;
using kernels::Step;

class PairKernels : public BackendTest {};
INSTANTIATE_TEST_SUITE_P(All, PairKernels, ::testing::ValuesIn(cpu_cases()), case_name);

ScoreMatrix scaled(ScoreMatrix matrix, int factor) {
  for (auto& row : matrix) {
    for (std::int16_t& score : row) score = static_cast<std::int16_t>(score * factor);
  }
  return matrix;
}

int rescore(const ExtensionJob& job, const kernels::Path& path) {
  int score = 0;
  std::size_t i = 0;
  std::size_t j = 0;
  for (const auto& [step, length] : path) {
    if (step != Step::kPair) {
      score -= job.gaps.open + job.gaps.extend * static_cast<int>(length);
      (step == Step::kQueryOnly ? i : j) += length;
      continue;
    }
    for (std::uint32_t at = 0; at < length; ++at) score += (*job.matrix)[job.query[i++]][job.subject[j++]];
  }
  return score;
}

TEST_P(PairKernels, ExtensionMatchesTheReferenceAndItsPathHasItsScore) {
  const ScoreMatrix blosum = load_substitution("BLOSUM62").scores;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    RandomSequences random(seed, seed % 3 == 0 ? 4 : kProteinLetters);
    const int scale = seed % 2 == 0 ? 1 : 32;
    const ScoreMatrix matrix = scaled(blosum, scale);
    const Sequence query = random.make(random.between(1, seed % 5 == 0 ? 20 : 300));
    const Sequence subject =
        concatenate({random.mutate(query, random.below(80), random.below(8)), random.make(random.below(40))});
    const bool backward = random.below(2) == 0;
    const auto ray = [&](const Sequence& letters) {
      return backward ? Ray::backward(letters, letters.size()) : Ray::forward(letters, 0);
    };
    const auto draw = [&](std::size_t lowest, std::size_t highest) {
      return scale * static_cast<int>(random.between(lowest, highest));
    };
    const ExtensionJob job{ray(query), ray(subject),        &matrix, {draw(0, 12), draw(1, 5)}, draw(0, 120),
                           true,       random.below(2) == 0};

    const kernels::Extension expected = kernels::reference::extend(job);
    ASSERT_EQ(kernels::cpu::extend(job), expected) << "seed " << seed;
    ASSERT_EQ(rescore(job, expected.path), expected.score) << "seed " << seed;
  }
}

/// Long gaps move the band, large drops widen it, and either sequence may end first or be empty.
TEST_P(PairKernels, ExtensionFollowsLongGapsWithOrWithoutAPath) {
  const ScoreMatrix blosum = load_substitution("BLOSUM62").scores;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    RandomSequences random(seed, seed % 3 == 0 ? 4 : kProteinLetters);
    const int scale = seed % 4 == 0 ? 32 : 1;
    const ScoreMatrix matrix = scaled(blosum, scale);
    Sequence query;
    Sequence subject;
    for (std::size_t pieces = random.below(6); pieces > 0; --pieces) {
      const Sequence shared = random.make(random.between(1, 120));
      query = concatenate({query, shared});
      subject = concatenate({subject, random.mutate(shared, random.below(40), 0)});
      Sequence& longer = random.below(2) == 0 ? query : subject;
      longer = concatenate({longer, random.make(random.below(150))});
    }
    if (seed % 50 == 0) (seed % 100 == 0 ? query : subject).clear();
    const auto draw = [&](std::size_t lowest, std::size_t highest) {
      return scale * static_cast<int>(random.between(lowest, highest));
    };
    const bool prefers_gaps = seed % 5 == 0;
    const ExtensionJob job{.query = Ray::forward(query, 0),
                           .subject = Ray::forward(subject, 0),
                           .matrix = &matrix,
                           .gaps = {prefers_gaps ? 0 : draw(0, 12), draw(1, 2)},
                           .x_drop = draw(0, seed % 3 == 1 ? 500 : 75),  // the lower fit in bytes
                           .wants_path = random.below(2) == 0,
                           .prefers_longer = random.below(2) == 0,
                           .prefers_gaps = prefers_gaps};
    const kernels::Extension expected = kernels::reference::extend(job);
    ASSERT_EQ(kernels::cpu::extend(job), expected) << "seed " << seed;
    ASSERT_EQ(rescore(job, expected.path), job.wants_path ? expected.score : 0) << "seed " << seed;
  }
}

TEST_P(PairKernels, ExtensionScoresFarPastSixteenBits) {
  const ScoreMatrix matrix = scaled(load_substitution("BLOSUM62").scores, 32);
  RandomSequences random(1);
  const Sequence query = random.make(3000);
  const Sequence subject = random.mutate(query, 10, 1);
  const ExtensionJob job{Ray::forward(query, 0), Ray::forward(subject, 0), &matrix, {352, 32}, 2076, true};
  const kernels::Extension found = kernels::cpu::extend(job);
  EXPECT_GT(found.score, 300'000);
  EXPECT_EQ(found, kernels::reference::extend(job));
}

TEST_P(PairKernels, LocalEndMatchesTheReference) {
  const ScoreMatrix matrix = load_substitution("PAM30").scores;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    RandomSequences random(seed, seed % 3 == 0 ? 3 : kProteinLetters);
    const Sequence query =
        random.make(seed == 0 ? 5500 : random.between(1, 130));  // the first overflows 16 bits
    const Sequence subject = seed == 0 ? query : random.mutate(query, random.below(60), random.below(10));
    const GapCosts gaps{static_cast<int>(random.between(0, 12)), static_cast<int>(random.between(1, 3))};
    const kernels::LocalEnd expected = kernels::reference::find_local_end(query, subject, matrix, gaps);
    ASSERT_EQ(kernels::cpu::find_local_end(query, subject, matrix, gaps), expected) << "seed " << seed;
    ASSERT_EQ(kernels::cpu::find_local_end(query, subject, matrix, gaps, expected.score), expected)
        << "seed " << seed;
  }
}

/// Each lane has a run of the query, and a long gap crosses many. Scores lie on both sides of a byte's limit.
TEST_P(PairKernels, LocalEndFollowsGapsAcrossLanes) {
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
    const kernels::LocalEnd expected = kernels::reference::find_local_end(query, subject, matrix, gaps);
    for (const std::int32_t known : {kernels::kNoKnownScore, expected.score})
      ASSERT_EQ(kernels::cpu::find_local_end(query, subject, matrix, gaps, known), expected)
          << "seed " << seed;
  }
}

}  // namespace
}  // namespace shardblast::testing
