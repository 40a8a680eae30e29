#include "align/word_seeds.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "scoring/substitution.hpp"
#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {
namespace {

using Gapless = std::tuple<std::int64_t, int, int, int>;  ///< score, query start, subject start, length

/// Two-hit seeding of one diagonal, which starts at these letters, without tables.
void seed_diagonal(const Pairing& pairing, const SeedRules& rules, int cutoff, int query_start,
                   int subject_start, std::vector<Gapless>& found) {
  const Letters query = pairing.query.subspan(query_start);
  const Letters subject = pairing.subject.subspan(subject_start);
  const auto size = static_cast<int>(std::min(query.size(), subject.size()));
  const auto word = static_cast<int>(rules.word_size);
  const auto score = [&](int begin, int end) {
    int sum = 0;
    for (int at = begin; at < end; ++at) sum += (*pairing.matrix)[query[at]][subject[at]];
    return sum;
  };
  int last_hit = -rules.window;
  for (int at = 0; at + word <= size; ++at) {
    const Letters letters = query.subspan(at, word);
    const bool is_hit =
        std::ranges::count(letters, residue('X')) == 0 &&
        (score(at, at + word) >= rules.threshold || std::ranges::equal(letters, subject.subspan(at, word)));
    if (!is_hit || at - last_hit < word) continue;
    const int first_hit = std::exchange(last_hit, at);
    if (at - first_hit >= rules.window) continue;

    int end = at;
    for (int next = at + 1; next <= at + word; ++next) end = score(at, next) > score(at, end) ? next : end;
    int begin = end;
    for (int next = end - 1; next >= 0 && score(begin, end) - score(next + 1, end) < rules.x_drop; --next)
      begin = score(next, end) > score(begin, end) ? next : begin;
    if (begin <= first_hit + word) {
      int stop = end;
      for (; stop < size; ++stop) {
        const int sum = score(begin, stop + 1);
        if (sum > score(begin, end)) end = stop + 1;
        if (sum <= 0 || score(begin, end) - sum >= rules.x_drop) break;
      }
      at = std::max(at, stop - word);
      last_hit = -rules.window;
    }
    if (score(begin, end) >= cutoff)
      found.emplace_back(score(begin, end), query_start + begin, subject_start + begin, end - begin);
  }
}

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
                          .window = static_cast<int>(random.between(1, 40))};
    const Pairing pairing{query, subject, &matrix, {}};

    std::vector<Gapless> expected;
    for (int diagonal = 1 - static_cast<int>(query.size()); diagonal < std::ssize(subject); ++diagonal)
      seed_diagonal(pairing, rules, kCutoff, std::max(0, -diagonal), std::max(0, diagonal), expected);
    std::vector<Gapless> found;
    for (const Alignment& each : WordSeeder(query, matrix, rules).find(pairing, kCutoff))
      found.emplace_back(each.score, each.begin.query, each.begin.subject, each.end.query - each.begin.query);
    std::ranges::sort(expected);
    std::ranges::sort(found);
    ASSERT_EQ(found, expected) << "seed " << seed;
    total += found.size();
  }
  EXPECT_GT(total, 1000);
}

}  // namespace
}  // namespace shardblast::testing
