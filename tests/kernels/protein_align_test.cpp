#include "kernels/protein_align/contract.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <deque>
#include <future>
#include <tuple>

#include "kernels/composition/steps.hpp"
#include "kernels/smith_waterman/contract.hpp"
#include "scoring/composition.hpp"
#include "tests/kernels/backends.hpp"
#include "tests/support/profiles.hpp"

namespace shardblast::kernels {
namespace {

using testing::RandomSequences;
using testing::Sequence;

/// Relatives of many lengths and distances, some of few letters, some with rare ones, and some with a
/// profile.
struct Pair {
  explicit Pair(std::uint64_t seed)
      : random(seed, seed % 4 == 0   ? 3
                     : seed % 4 == 1 ? kProteinLetters
                                     : kStandardResidues) {
    matrix = load_substitution(seed % 3 == 0 ? "PAM30" : "BLOSUM62");
    query = random.make(random.between(1, seed % 25 == 2 ? 700 : 160));
    subject = testing::concatenate({random.make(random.below(150)), random.mutate(query, seed % 60, 4),
                                    random.make(random.below(2) * 50)});
    masked = query;
    if (seed % 2 == 0) std::fill_n(&masked[query.size() / 2], query.size() / 8, residue('X'));
    rows = testing::varied_rows(query, matrix.scores, seed);
    profile = {query, seed % 5 < 3 ? &matrix.scores : ScoreRows(rows)};
  }

  std::uint32_t draw(std::size_t lowest, std::size_t highest) {
    return static_cast<std::uint32_t>(random.between(lowest, highest));
  }

  AnchorJob anchor_job(std::uint64_t seed) {
    const LocalEnd end = cpu::find_local_end(profile, subject, testing::kGaps);
    const bool is_on_path = seed % 6 != 0;
    return {.query = profile,
            .subject = subject,
            .gaps = {static_cast<int>(draw(0, 12)), static_cast<int>(draw(1, 3))},
            .x_drop = static_cast<std::int32_t>(draw(0, seed % 10 == 0 ? 400 : 70)),
            .query_edge = is_on_path ? end.query_end - std::min(end.query_end, 5U) : draw(0, query.size()),
            .subject_edge =
                is_on_path ? end.subject_end - std::min(end.subject_end, 5U) : draw(0, subject.size())};
  }

  RandomSequences random;
  Substitution matrix;
  Sequence query;
  Sequence masked;
  Sequence subject;
  std::vector<ScoreRow> rows;
  Profile profile;
};

class ProteinAlign : public testing::BackendTest {
 protected:
  static constexpr std::uint64_t kPairs = 100;

  void SetUp() override {
    BackendTest::SetUp();
    for (std::uint64_t seed = 0; seed < kPairs && !IsSkipped(); ++seed) pairs.emplace_back(seed);
  }

  /// From three threads at once.
  template <class Job>
  void expect_same_sides(const std::vector<Job>& all) {
    const auto run = [&](const std::unique_ptr<ProteinJobs>& jobs) {
      std::vector<std::uint32_t> numbers(all.size());
      std::ranges::transform(all, numbers.begin(), [&](const Job& job) { return jobs->add(job); });
      jobs->finish();
      std::vector<BothSides> found(all.size());
      std::ranges::transform(numbers, found.begin(),
                             [&](std::uint32_t number) { return jobs->sides(number); });
      return found;
    };
    const std::vector<BothSides> expected = run(reference::make_protein_jobs());
    EXPECT_GT(
        std::ranges::count_if(expected, [](const BothSides& sides) { return sides.left.query_letters > 30; }),
        20);
    std::array<std::future<std::vector<BothSides>>, 3> threads;
    for (auto& thread : threads)
      thread = std::async(std::launch::async, [&] { return run(backend().make_protein_jobs()); });
    for (auto& thread : threads) {
      const std::vector<BothSides> found = thread.get();
      for (std::size_t at = 0; at < all.size(); ++at) ASSERT_EQ(found[at], expected[at]) << "job " << at;
    }
  }

  std::deque<Pair> pairs;
};

TEST_P(ProteinAlign, SeedsAsEachDiagonalPlainlyDoes) {
  const auto sorted = [](std::vector<Gapless> seeds) {
    std::ranges::sort(seeds, {}, [](const Gapless& seed) {
      return std::tuple(seed.query, seed.subject, seed.length, seed.score);
    });
    return seeds;
  };
  const auto jobs = backend().make_protein_jobs();
  std::deque<QueryWords> words;
  std::vector<std::pair<std::uint32_t, std::vector<Gapless>>> expected;
  for (std::uint64_t seed = 0; Pair& pair : pairs) {
    const SeedRules rules{.word_size = pair.draw(2, 3),
                          .threshold = static_cast<int>(pair.draw(8, 16)),
                          .window = ++seed % 7 == 0 ? 0 : static_cast<int>(pair.draw(1, 40))};
    const auto half = static_cast<std::uint32_t>(pair.subject.size() / 2);
    const std::array stretches{Stretch{0, half / 2}, Stretch{half, 2 * half}};
    const Sequence passing = pair.subject;
    const SeedJob job{&words.emplace_back(Profile{pair.masked, pair.profile.rows}, rules), pair.query,
                      passing, 15, std::span(stretches).first(seed % 11 == 0 ? 2 : 0)};
    expected.emplace_back(jobs->add(job), sorted(reference::find_seeds(job)));
  }
  jobs->finish();
  std::size_t total = 0;
  for (const auto& [number, seeds] : expected) {
    ASSERT_EQ(sorted(jobs->seeds(number)), seeds) << "job " << number;
    total += seeds.size();
  }
  EXPECT_GT(total, 1000);
}

TEST_P(ProteinAlign, ExtendsAsTheReferenceDoes) {
  std::vector<AnchorJob> jobs;
  for (Pair& pair : pairs) {
    jobs.push_back(pair.anchor_job(jobs.size()));
    jobs.back().wants_path = jobs.size() > kPairs / 3;
  }
  expect_same_sides(jobs);
}

TEST_P(ProteinAlign, AdjustsMatricesAsTheHostDoes) {
  std::deque<CompositionAdjuster> adjusters;
  std::deque<PairMatrix> matrices;
  std::vector<AnchorJob> jobs;
  for (Pair& pair : pairs) {
    const Composition query(pair.query);
    if (query.residues == 0) continue;
    const CompositionMode mode = jobs.size() % 4 == 1 ? CompositionMode::kScale : CompositionMode::kRefit;
    AnchorJob& job = jobs.emplace_back(pair.anchor_job(jobs.size()));
    job.matrix = &matrices.emplace_back(
        adjusters.emplace_back(pair.matrix, mode).matrix_for(query, Composition(pair.subject)));
    job.gaps = {kFineScale * job.gaps.open, kFineScale * job.gaps.extend};
    job.x_drop *= kFineScale;
  }
  expect_same_sides(jobs);
}

TEST_P(ProteinAlign, ScalesProfilesAsTheHostDoes) {
  std::vector<std::vector<FineRow>> fine;
  std::deque<ScaledProfile> scaled;
  std::vector<AnchorJob> jobs;
  for (Pair& pair : pairs) {
    const auto fraction = [&] { return static_cast<float>(pair.draw(500, 1000)) / 1000; };
    for (auto row = pair.rows.begin(); FineRow& own : fine.emplace_back(pair.rows.size()))
      std::ranges::transform(*row++, own.scores, [&](int score) {
        return kFineScale * (static_cast<float>(score) + fraction() - 1);
      });
    ProfileScale scale{fraction(), {}, jobs.size() % 8 != 0};
    std::ranges::generate(scale.weights, [&] { return fraction() / kStandardResidues; });
    AnchorJob& job = jobs.emplace_back(pair.anchor_job(jobs.size()));
    job.scaled = &scaled.emplace_back(fine.back(), scale);
    static_cast<void>(job.scaled->on_host());
    job.gaps = {kFineScale * job.gaps.open, kFineScale * job.gaps.extend};
    job.x_drop *= kFineScale;
  }
  expect_same_sides(jobs);
}

TEST_P(ProteinAlign, FindsOptimaAsTheReferenceDoes) {
  std::vector<OptimumJob> jobs;
  for (Pair& pair : pairs) {
    const std::int32_t best = cpu::find_local_end(pair.profile, pair.subject, testing::kGaps).score;
    jobs.push_back({pair.profile, pair.subject, testing::kGaps, static_cast<std::int32_t>(pair.draw(1, 60)),
                    jobs.size() % 2 == 0 && best > 0 ? best : kNoKnownScore});
  }
  expect_same_sides(jobs);
}

TEST_P(ProteinAlign, TakesLongAndWideAlignments) {
  RandomSequences random(1);
  const Sequence query = random.make(5000);
  const Sequence subject = random.mutate(query, 30, 1);
  const Profile whole{query, &testing::blosum62()};
  const LocalEnd end = cpu::find_local_end(whole, subject, testing::kGaps);
  const std::array<AnchorJob, 2> anchors{
      {{whole, subject, testing::kGaps, 60, end.query_end, end.subject_end},
       {whole.part(0, 900), subject, testing::kGaps, 400}}};
  const OptimumJob optimum{whole, subject, testing::kGaps, 20, kNoKnownScore};
  const auto jobs = backend().make_protein_jobs();
  const std::array numbers{jobs->add(anchors[0]), jobs->add(anchors[1]), jobs->add(optimum)};
  jobs->finish();
  const auto plain = reference::make_protein_jobs();
  for (std::size_t at = 0; at < anchors.size(); ++at)
    EXPECT_EQ(jobs->sides(numbers.at(at)), plain->sides(plain->add(anchors.at(at))));
  EXPECT_EQ(jobs->sides(numbers[2]), cpu::run(optimum));
  EXPECT_GT(jobs->sides(numbers[2]).left.query_letters, 4900);
}

TEST_P(ProteinAlign, GivesBackASlabsLetters) {
  const Sequence all = RandomSequences(1).make(200'000);
  const auto slab = testing::load_slab(backend(), all, {0, 200'000});
  const auto jobs = backend().make_protein_jobs();
  std::vector<Sequence> parts;
  parts.reserve(kPairs);
  for (std::uint32_t at = 0; at < kPairs; ++at)
    jobs->add(LettersJob{slab.get(), 7 * at, parts.emplace_back(at == 50 ? 150'000 : 1 + at * at)});
  jobs->finish();
  for (std::size_t at = 0; at < kPairs; ++at)
    EXPECT_TRUE(std::ranges::equal(parts[at], std::span(all).subspan(7 * at, parts[at].size())));
}

INSTANTIATE_TEST_SUITE_P(Backends, ProteinAlign,
                         ::testing::ValuesIn(testing::with_gpu_cases(
                             {{"Gpu", 0, GpuSettings{.least_wave_seconds = 0}},
                              {"GpuInLittleMemory", 0,
                               GpuSettings{.aligning_bytes = 4 << 20, .least_wave_seconds = 0}},
                              {"GpuLeavingAllToTheHost", 0, GpuSettings{.least_wave_seconds = 1e9}}})),
                         testing::case_name);

TEST(ScalarMath, HasTheBitsOfTheReference) {
  for (int step = -4000; step < 4000; ++step) {
    std::array value{step * 0.1837};
    const double exponential = exp_of(value[0]);
    reference::exp_each(value);
    ASSERT_EQ(exponential, value[0]);
    reference::log_each(value);
    ASSERT_EQ(log_of(exponential), value[0]);
  }
}

}  // namespace
}  // namespace shardblast::kernels
