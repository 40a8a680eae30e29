#include "kernels/extend/contract.hpp"

#include "sequence/alphabet.hpp"
#include "tests/kernels/backends.hpp"
#include "tests/support/profiles.hpp"

namespace shardblast::testing {
namespace {

using kernels::Extension;
using kernels::ExtensionJob;
using kernels::Ray;
using kernels::Step;

class PairKernels : public BackendTest {};
INSTANTIATE_TEST_SUITE_P(All, PairKernels, ::testing::ValuesIn(cpu_cases()), case_name);

Extension extend(const std::string& query, const std::string& subject, int x_drop) {
  return kernels::reference::extend(
      {Ray::forward(encode(query), 0), Ray::forward(encode(subject), 0), &blosum62(), kGaps, x_drop, true});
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
    for (std::uint32_t at = 0; at < length; ++at) score += job.row(i++)[job.subject[j++]];
  }
  return score;
}

TEST(ReferenceExtension, CrossesOnlyADropWithinItsLimit) {
  EXPECT_EQ(extend("WDDWW", "WWWWW", 7).score, 11);
  EXPECT_EQ(extend("WDDWW", "WWWWW", 8), (Extension{25, 5, 5, {{Step::kPair, 5}}}));
}

TEST(ReferenceExtension, TracesGapsOnBothSides) {
  EXPECT_EQ(extend("WWCCC", "WWDDDCCC", 30),
            (Extension{22 - 14 + 27, 5, 8, {{Step::kPair, 2}, {Step::kSubjectOnly, 3}, {Step::kPair, 3}}}));
  EXPECT_EQ(extend("DWW", "WW", 30), (Extension{10, 3, 2, {{Step::kQueryOnly, 1}, {Step::kPair, 2}}}));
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
    const std::vector<ScoreRow> rows = varied_rows(query, matrix, seed);
    const ExtensionJob job{
        ray(query),   ray(subject), seed % 7 < 4 ? &matrix : ScoreRows(rows), {draw(0, 12), draw(1, 5)},
        draw(0, 120), true};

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
    const std::vector<ScoreRow> rows = varied_rows(query, matrix, seed);
    const ExtensionJob job{.query = Ray::forward(query, 0),
                           .subject = Ray::forward(subject, 0),
                           .rows = seed % 7 < 4 ? &matrix : ScoreRows(rows),
                           .gaps = {seed % 5 == 0 ? 0 : draw(0, 12), draw(1, 2)},
                           .x_drop = draw(0, seed % 3 == 1 ? 500 : 75),  // the lower fit in bytes
                           .wants_path = random.below(2) == 0};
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

TEST(ReferenceExtension, MeetsAProfilesRowsInTheDirectionOfItsRay) {
  std::vector<ScoreRow> rows(4);
  rows[2][residue('C')] = 5;
  rows[1][residue('D')] = 7;
  EXPECT_EQ(kernels::reference::extend({Ray::backward(encode("WWWW"), 3), Ray::forward(encode("CDW"), 0),
                                        ScoreRows(rows), kGaps, 10, false}),
            (Extension{12, 2, 2, {}}));
}

}  // namespace
}  // namespace shardblast::testing
