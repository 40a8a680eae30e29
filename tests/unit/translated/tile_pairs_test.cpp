#include "translated/tile_pairs.hpp"

#include <gmock/gmock.h>

#include "search/first_cut.hpp"
#include "tests/support/random_sequences.hpp"
#include "translated/setup.hpp"

namespace shardblast::testing {
namespace {

using ::testing::ElementsAre;

class TilePairs : public ::testing::Test {
 protected:
  static constexpr std::uint64_t kBases = 30'000;
  static constexpr std::uint64_t kResidues = 500;

  /// Tiles whose numbers follow each other overlap.
  [[nodiscard]] Candidate hit(std::uint64_t record, std::uint64_t tile, std::int32_t score,
                              int frame = 1) const {
    const Region region{{0, 0, kResidues}, {frame, 960 * tile, 960 * tile + 1024}, score};
    return to_part({region, kResidues, kBases}, scoring.evalue(score, kResidues, kBases), record);
  }

  Shortlist shortlist(std::size_t k) {
    return {1, {.k = k}, [&](std::size_t, auto parts) { return join_tile_pairs(parts, scoring); }};
  }

  /// The record of each pair of tiles that is kept, in order.
  std::vector<std::uint64_t> finish(Shortlist& list) {
    std::vector<std::uint64_t> records;
    const CandidateLists kept = first_cut(list, world, merger);
    for (const Candidate& each : kept.at(0))
      records.insert(records.end(), regions_of(each).size(), each.ordinal());
    std::ranges::sort(records);
    return records;
  }

  std::vector<std::uint64_t> best_two(const std::vector<Candidate>& parts) {
    Shortlist list = shortlist(2);
    for (const Candidate& part : parts) list.add_part(0, part, false);
    return finish(list);
  }

  TranslatedScoring scoring =
      make_translated_scoring(resolve({.program = Program::kTblastn}), Selection(1000, 1 << 25));
  World world;
  Merger merger{world, {}, {}, false};
};

TEST_F(TilePairs, KeepsEveryTileOfTheBestSubjects) {
  EXPECT_THAT(best_two({hit(0, 0, 100), hit(1, 0, 200), hit(1, 5, 40), hit(2, 0, 150)}),
              ElementsAre(1, 1, 2));
}

TEST_F(TilePairs, BreaksTiesForTheLaterSubject) {
  EXPECT_THAT(best_two({hit(2, 0, 100), hit(0, 0, 100), hit(1, 0, 100)}), ElementsAre(1, 2));
}

TEST_F(TilePairs, KeepsASubjectWhoseAlignmentMayCrossAnEdgeOrChangeFrame) {
  EXPECT_THAT(best_two({hit(0, 0, 150), hit(1, 0, 150), hit(2, 3, 80), hit(2, 4, 80)}),
              ElementsAre(0, 1, 2, 2));
  EXPECT_THAT(best_two({hit(0, 0, 150), hit(1, 0, 150), hit(2, 3, 80), hit(2, 3, 80, 2)}),
              ElementsAre(0, 1, 2, 2));
}

TEST_F(TilePairs, AddsUpNeitherDistantTilesNorStrands) {
  EXPECT_THAT(best_two({hit(0, 0, 150), hit(1, 0, 150), hit(2, 3, 80), hit(2, 5, 80)}), ElementsAre(0, 1));
  EXPECT_THAT(best_two({hit(0, 0, 150), hit(1, 0, 150), hit(2, 3, 80), hit(2, 3, 80, -1)}),
              ElementsAre(0, 1));
}

TEST_F(TilePairs, AddsUpTilesThatAnIntronMayJoin) {
  const std::vector hits{hit(0, 0, 150), hit(1, 0, 150), hit(2, 3, 80),
                         hit(2, 7, 80),  hit(3, 3, 80),  hit(3, 8, 80)};
  scoring.longest_intron = 3000;
  EXPECT_THAT(best_two(hits), ElementsAre(0, 1, 2, 2));
  scoring.linking = Linking::kEven;
  EXPECT_THAT(best_two(hits), ElementsAre(0, 1, 2, 2, 3, 3));
}

TEST_F(TilePairs, KeepsTheSameHoweverItIsPruned) {
  RandomSequences random(3);
  for (int round = 0; round < 50; ++round) {
    Shortlist whole = shortlist(5);
    Shortlist pruned = shortlist(5);
    for (std::uint64_t record = 0; record < 80; ++record) {
      const bool spans_pieces = random.below(10) == 0;
      for (std::uint64_t tile = 0; tile < 8; tile += random.between(1, 6)) {
        const Candidate next = hit(record, tile, static_cast<std::int32_t>(random.between(40, 200)));
        whole.add_part(0, next, false);
        pruned.add_part(0, next, spans_pieces);
        pruned.settle(record);
      }
    }
    ASSERT_EQ(finish(pruned), finish(whole));
  }
}

/// Scores tie often, and in every other round they are so high that the E-values all do.
TEST_F(TilePairs, KeepsTheSameOfPartsThatWereHeld) {
  RandomSequences random(4);
  const auto part_of = [&](const Shortlist::HeldPart& held) {
    return hit(held.pair.subject, held.pair.query, held.pair.score);
  };
  for (int round = 0; round < 50; ++round) {
    Shortlist added = shortlist(5);
    Shortlist held = shortlist(5);
    for (std::uint32_t tile = 0; tile < 3; ++tile) {
      for (std::uint32_t record = 0; record < 80; ++record) {
        if (random.below(5) > 0) continue;
        const auto score = round % 2 * 2000 + 10 * static_cast<std::int32_t>(random.between(4, 20));
        const Shortlist::HeldPart part{scoring.evalue(score, kResidues, kBases), {tile, record, score}};
        added.add_part(0, part_of(part), false);
        held.hold(0, part);
      }
    }
    held.release_held(part_of);
    ASSERT_EQ(finish(held), finish(added));
  }
}

}  // namespace
}  // namespace shardblast::testing
