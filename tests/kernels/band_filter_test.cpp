#include "kernels/band_filter/contract.hpp"
#include "kernels/block_filter/reference.hpp"
#include "kernels/smith_waterman/contract.hpp"
#include "sequence/alphabet.hpp"
#include "tests/kernels/protein_scan.hpp"

namespace shardblast::testing {
namespace {

int band(const std::string& query, int stripe, const std::string& subject) {
  return kernels::reference::band_score({encode(query), &blosum62()}, stripe, encode(subject), {11, 1});
}

TEST(ReferenceBand, CrossesAShortGapButNotALongOne) {
  const std::string query = "WWWWWWWWCCCCCC";
  EXPECT_EQ(band(query, 0, "WWWWWWWWCCCCCC"), 88 + 54);
  EXPECT_EQ(band(query, 0, "WWWWWWWWPPPCCCCCC"), 88 + 54 - 11 - 3);
  EXPECT_EQ(band(query, 0, "WWWWWWWW" + std::string(40, 'P') + "CCCCCC"), 88);
}

TEST(ReferenceBand, StaysWithTheMatchInItsStripe) {
  const std::string query = "HHHH" + std::string(300, 'A') + "WWWWWWWW";
  const std::string subject = "WWWWWWWW" + std::string(400, 'P') + "HHHH";
  EXPECT_EQ(band(query, 0, subject), 32);
  EXPECT_EQ(band(query, 304, subject), 88);
}

TEST_P(ProteinScan, TriesTheSameBandsAsTheReference) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    RandomSequences random(seed, seed == 0 ? kProteinLetters : kStandardResidues);
    Problem problem{.queries = of_lengths(random, {random.between(1, 40), 169, seed == 1 ? 1100U : 250U}),
                    .thresholds = {30, 36, 39},
                    .slope = 200,
                    .matrix = seed == 2 ? "PAM30" : "BLOSUM62",
                    .gaps = seed == 2 ? GapCosts{5, 2} : GapCosts{seed == 3 ? 90 : 8, 1},
                    .has_own_rows = {seed == 4, false},
                    .band_lead = static_cast<std::uint8_t>(seed == 5 ? 60 : 18)};
    for (int subject = 0; subject < 150; ++subject)
      problem.subjects.push_back(random.make(subject == 0 ? 2100 : random.between(1, 260)));
    const std::size_t with_bands = expect_as_reference(problem);
    problem.band_lead = 0;
    if (seed != 3) {
      EXPECT_LT(scan(backend(), problem).pairs.size(), with_bands) << "seed " << seed;
    }
    EXPECT_LT(with_bands, problem.queries.size() * problem.subjects.size()) << "seed " << seed;
  }
}

TEST_P(ProteinScan, PassesAPairAtItsBandScoreAndNotOneAbove) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    RandomSequences random(seed, kStandardResidues);
    const Sequence first = random.make(22);
    const Sequence second = random.make(16);
    const Sequence query = concatenate({random.make(random.below(1200)), first, second, random.make(40)});
    const Sequence subject =
        concatenate({random.make(random.below(400)), first, random.make(1 + seed), second});
    const int score = kernels::reference::find_local_end({query, &blosum62()}, subject, {11, 1}).score;
    const int gapless = kernels::reference::filter_score({query, &blosum62()}, subject);
    ASSERT_LT(gapless, score);
    const Problem problem{.queries = {query, query},
                          .subjects = {subject},
                          .thresholds = {score, score + 1},
                          .band_lead = static_cast<std::uint8_t>(score + 1 - gapless)};
    ASSERT_EQ(scan(backend(), problem).pairs, (Pairs{{0, 0, score}})) << "seed " << seed;
  }
}

TEST(CpuBands, ScoreStrongMatchesAsTheReferenceDoes) {
  RandomSequences random(1, kStandardResidues);
  const Sequence query = concatenate({random.make(90), encode(std::string(30, 'W')), random.make(90)});
  std::vector<Sequence> subjects(70);
  for (Sequence& subject : subjects) subject = random.mutate(query, static_cast<int>(random.below(90)), 3);
  const std::vector<Letters> windows(subjects.begin(), subjects.end());
  for (const int stripe : {0, 112, 128, 208}) {
    const std::vector<int> scores = kernels::cpu::band_scores({query, &blosum62()}, stripe, windows, {11, 1});
    for (std::size_t at = 0; at < windows.size(); ++at)
      ASSERT_EQ(scores[at],
                kernels::reference::band_score({query, &blosum62()}, stripe, windows[at], {11, 1}));
  }
}

}  // namespace
}  // namespace shardblast::testing
