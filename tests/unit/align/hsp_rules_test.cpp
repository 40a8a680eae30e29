#include "align/hsp_rules.hpp"

#include <gmock/gmock.h>

#include "align/describe.hpp"
#include "scoring/substitution.hpp"
#include "search/hsp_limits.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast::testing {
namespace {

using kernels::Step;
using ::testing::ElementsAre;

Alignment gapless(std::int64_t score, Point begin, std::uint32_t length) {
  return {.score = score,
          .begin = begin,
          .end = {begin.query + length, begin.subject + length},
          .path = {{Step::kPair, length}}};
}

std::vector<std::int64_t> surviving_scores(std::vector<Alignment> alignments) {
  drop_redundant(alignments);
  std::vector<std::int64_t> scores(alignments.size());
  std::ranges::transform(alignments, scores.begin(), &Alignment::score);
  return scores;
}

Hsp on_query(std::int64_t score, std::uint64_t start, std::uint64_t end) {
  return {.score = score, .query_start = start, .query_end = end, .length = end - start + 1};
}

/// Each HSP is a subject of its own. Returns their ordinals.
std::vector<std::uint64_t> survive_culling(const std::vector<Hsp>& hsps, std::uint32_t limit) {
  std::vector<Hit> hits;
  hits.reserve(hsps.size());
  for (const Hsp& hsp : hsps) hits.push_back({.ordinal = hits.size(), .hsps = {hsp}});
  cull(hits, limit);
  std::vector<std::uint64_t> ordinals(hits.size());
  std::ranges::transform(hits, ordinals.begin(), &Hit::ordinal);
  return ordinals;
}

std::size_t survive_filters(std::vector<Hsp> hsps, const SearchOptions& options) {
  limit_hsps(hsps, resolve(options));
  limit_by_cover(hsps, 1000, resolve(options));
  return hsps.size();
}

TEST(HspRules, EqualScoresOrderBySubjectStartThenTheLongerThenQueryStart) {
  std::vector alignments{gapless(50, {0, 9}, 10), gapless(50, {7, 5}, 10), gapless(50, {3, 5}, 10),
                         gapless(50, {8, 5}, 20), gapless(51, {90, 90}, 10)};
  sort_alignments(alignments);
  std::vector<std::uint32_t> starts(alignments.size());
  std::ranges::transform(alignments, starts.begin(), [](const Alignment& each) { return each.begin.query; });
  EXPECT_THAT(starts, ElementsAre(90, 8, 3, 7, 0));
}

TEST(HspRules, OfTwoThatShareAnEndTheBetterStays) {
  EXPECT_THAT(surviving_scores({gapless(40, {0, 0}, 90), gapless(50, {0, 0}, 20)}), ElementsAre(50));
  EXPECT_THAT(surviving_scores({gapless(40, {0, 0}, 90), gapless(50, {70, 70}, 20)}), ElementsAre(50));
}

TEST(HspRules, ContainmentNeedsBothSequencesAndAScoreNoHigher) {
  const Alignment outer = gapless(50, {10, 10}, 100);
  EXPECT_THAT(surviving_scores({outer, gapless(50, {20, 60}, 30)}), ElementsAre(50));
  EXPECT_THAT(surviving_scores({outer, gapless(51, {20, 60}, 30)}), ElementsAre(51, 50));
  EXPECT_THAT(surviving_scores({outer, gapless(40, {20, 81}, 30)}), ElementsAre(50, 40));
  EXPECT_THAT(surviving_scores({outer, gapless(40, {9, 60}, 30)}), ElementsAre(50, 40));
}

TEST(HspRules, PathsShareAPairOnlyWhereTheyRunTogether) {
  const Alignment gapped{.begin = {0, 0},
                         .end = {20, 25},
                         .path = {{Step::kPair, 10}, {Step::kSubjectOnly, 5}, {Step::kPair, 10}}};
  EXPECT_TRUE(share_a_pair(gapped, gapless(0, {9, 9}, 30)));
  EXPECT_FALSE(share_a_pair(gapped, gapless(0, {10, 10}, 30)));
  EXPECT_TRUE(share_a_pair(gapped, gapless(0, {0, 5}, 11)));
  EXPECT_FALSE(share_a_pair(gapped, gapless(0, {0, 5}, 10)));
}

TEST(HspCounts, FollowBlastForRareLetters) {
  const Substitution matrix = load_substitution("BLOSUM62");
  const auto counts = [&](const char* query, const char* subject) {
    const Hsp hsp = describe(gapless(0, {}, 1), {encode(query), encode(subject), &matrix.scores, {}});
    return std::pair<int, int>(hsp.identities, hsp.positives);
  };
  EXPECT_EQ(counts("X", "X"), std::pair(1, 1));
  EXPECT_EQ(counts("U", "C"), std::pair(0, 1));
  EXPECT_EQ(counts("B", "D"), std::pair(0, 1));
  EXPECT_EQ(counts("J", "J"), std::pair(1, 1));
  EXPECT_EQ(counts("J", "L"), std::pair(0, 0));
  EXPECT_EQ(counts("I", "J"), std::pair(0, 0));
}

TEST(HspFilters, QueryCoverIsRoundedExceptNear100) {
  EXPECT_EQ(survive_filters({on_query(1, 1, 495)}, {.qcov_hsp_perc = 50}), 1);
  EXPECT_EQ(survive_filters({on_query(1, 1, 494)}, {.qcov_hsp_perc = 50}), 0);
  EXPECT_EQ(survive_filters({on_query(1, 1, 999)}, {.qcov_hsp_perc = 100}), 0);
  EXPECT_EQ(survive_filters({on_query(1, 1, 1000)}, {.qcov_hsp_perc = 100}), 1);
}

TEST(HspFilters, MaxHspsActsBeforeQueryCover) {
  const std::vector hsps{on_query(90, 1, 100), on_query(80, 1, 900)};
  EXPECT_EQ(survive_filters(hsps, {.max_hsps = 1, .qcov_hsp_perc = 50}), 0);
  EXPECT_EQ(survive_filters(hsps, {.max_hsps = 2, .qcov_hsp_perc = 50}), 1);
}

TEST(Culling, DropsAnHspThatAsManyAsTheLimitDominate) {
  const std::vector hsps{on_query(80, 1, 100), on_query(100, 1, 100), on_query(90, 1, 100),
                         on_query(10, 101, 200)};
  EXPECT_THAT(survive_culling(hsps, 1), ElementsAre(1, 3));
  EXPECT_THAT(survive_culling(hsps, 2), ElementsAre(1, 2, 3));
  EXPECT_THAT(survive_culling(hsps, 3), ElementsAre(0, 1, 2, 3));
}

TEST(Culling, NeedsHalfOfTheWeakerCoveredWhereverItLies) {
  for (std::uint64_t at = 100; at < 2200; ++at) {
    const Hsp strong = on_query(100, at + 1, at + 100);
    ASSERT_THAT(survive_culling({strong, on_query(50, at + 51, at + 150)}, 1), ElementsAre(0));
    ASSERT_THAT(survive_culling({strong, on_query(50, at - 49, at + 50)}, 1), ElementsAre(0));
    ASSERT_THAT(survive_culling({strong, on_query(50, at + 52, at + 151)}, 1), ElementsAre(0, 1));
  }
}

TEST(Culling, WeighsLengthAgainstScore) {
  EXPECT_THAT(survive_culling({on_query(100, 1, 60), on_query(95, 1, 100)}, 1), ElementsAre(1));
}

TEST(Culling, KeepsTheEarlierOfEqualSubjects) {
  EXPECT_THAT(survive_culling({on_query(100, 1, 100), on_query(100, 1, 100)}, 1), ElementsAre(0));
}

}  // namespace
}  // namespace shardblast::testing
