#include "protein/two_hit.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "scoring/substitution.hpp"
#include "tests/support/profiles.hpp"

namespace shardblast::testing {
namespace {

using Gapless = std::tuple<std::int64_t, int, int, int>;  ///< score, query start, subject start, length

/// Two-hit seeding of one diagonal, without tables. Both sequences start on it.
struct PlainDiagonal {
  Profile query;
  Letters subject;
  SeedRules rules;
  int size = static_cast<int>(std::min(query.size(), subject.size()));
  int word = static_cast<int>(rules.word_size);

  [[nodiscard]] int score(int begin, int end) const {
    int sum = 0;
    for (int at = begin; at < end; ++at) sum += query[at][subject[at]];
    return sum;
  }

  [[nodiscard]] bool is_hit(int at) const {
    const Letters letters = query.letters.subspan(at, word);
    return std::ranges::count(letters, residue('X')) == 0 &&
           (score(at, at + word) >= rules.threshold ||
            std::ranges::equal(letters, subject.subspan(at, word)));
  }

  [[nodiscard]] int end_of_best_prefix(int hit) const {
    int end = hit;
    for (int next = hit + 1; next <= hit + word; ++next)
      end = score(hit, next) > score(hit, end) ? next : end;
    return end;
  }

  void extend_left(int& begin, int end) const {
    for (int next = begin - 1; next >= 0 && score(begin, end) - score(next + 1, end) < rules.x_drop; --next)
      begin = score(next, end) > score(begin, end) ? next : begin;
  }

  /// Returns where it gave up.
  int extend_right(int begin, int& end) const {
    for (int next = end; next < size; ++next) {
      const int sum = score(begin, next + 1);
      if (sum > score(begin, end)) end = next + 1;
      if (sum <= 0 || score(begin, end) - sum >= rules.x_drop) return next;
    }
    return size;
  }

  [[nodiscard]] std::vector<std::pair<int, int>> single_hit_extensions() const {
    std::vector<std::pair<int, int>> found;
    for (int at = 0; at + word <= size; ++at) {
      if (!is_hit(at)) continue;
      auto& [begin, end] = found.emplace_back(at, at);
      for (int last = at + 1; last <= at + word; ++last) {
        for (int first = last - 1; first >= at; --first) {
          if (score(first, last) > score(begin, end)) begin = first, end = last;
        }
      }
      extend_left(begin, end);
      at = std::max(at, extend_right(begin, end) - word);
    }
    return found;
  }

  [[nodiscard]] std::vector<std::pair<int, int>> extensions() const {
    if (rules.window == 0) return single_hit_extensions();
    std::vector<std::pair<int, int>> found;
    int last_hit = -rules.window;
    for (int at = 0; at + word <= size; ++at) {
      if (!is_hit(at) || at - last_hit < std::min(word, rules.window)) continue;
      const int first_hit = std::exchange(last_hit, at);
      if (at - first_hit >= rules.window) continue;
      auto& [begin, end] = found.emplace_back(end_of_best_prefix(at), end_of_best_prefix(at));
      extend_left(begin, end);
      if (begin > first_hit + word) continue;
      at = std::max(at, extend_right(begin, end) - word);
      last_hit = -rules.window;
    }
    return found;
  }
};

TEST(WordSeeds, MatchSeedingEachDiagonalPlainly) {
  constexpr int kCutoff = 15;
  std::size_t total = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    RandomSequences random(seed, seed % 4 == 0 ? 3 : kProteinLetters);
    const ScoreMatrix matrix = load_substitution(seed % 3 == 0 ? "PAM30" : "BLOSUM62").scores;
    const Sequence query = random.make(random.between(1, 160));
    const Sequence subject = concatenate({random.make(random.below(150)), random.mutate(query, 30, 4)});
    const SeedRules rules{.word_size = static_cast<std::uint32_t>(random.between(2, 3)),
                          .threshold = static_cast<int>(random.between(8, 16)),
                          .window = seed % 7 == 0 ? 0 : static_cast<int>(random.between(1, 40))};
    const std::vector<ScoreRow> rows = varied_rows(query, matrix, seed);
    const Profile profile{query, seed % 5 < 3 ? &matrix : ScoreRows(rows)};

    std::vector<Gapless> expected;
    for (int diagonal = 1 - static_cast<int>(query.size()); diagonal < std::ssize(subject); ++diagonal) {
      const int i = std::max(0, -diagonal);
      const int j = std::max(0, diagonal);
      const PlainDiagonal plain{profile.part(i, query.size() - i), Letters(subject).subspan(j), rules};
      for (const auto& [begin, end] : plain.extensions()) {
        if (const int score = plain.score(begin, end); score >= kCutoff)
          expected.emplace_back(score, i + begin, j + begin, end - begin);
      }
    }
    std::vector<Gapless> found;
    for (const Alignment& each : WordSeeder(profile, rules).find(profile, subject, kCutoff))
      found.emplace_back(each.score, each.begin.query, each.begin.subject, each.end.query - each.begin.query);
    std::ranges::sort(expected);
    std::ranges::sort(found);
    ASSERT_EQ(found, expected) << "seed " << seed;
    total += found.size();
  }
  EXPECT_GT(total, 1000);
}

TEST(WordSeeds, LieBetweenMasksInEachStrand) {
  const std::vector<Interval> masks{{10, 20}, {30, 31}};
  EXPECT_EQ(unmasked_stretches(masks, 100, 0), (std::vector<Interval>{{0, 10}, {19, 30}, {30, 100}}));
  EXPECT_EQ(unmasked_stretches(masks, 100, 1), (std::vector<Interval>{{0, 3}, {6, 10}, {10, 33}}));
  EXPECT_EQ(unmasked_stretches(masks, 100, -1), (std::vector<Interval>{{0, 23}, {23, 27}, {30, 33}}));
}

}  // namespace
}  // namespace shardblast::testing
