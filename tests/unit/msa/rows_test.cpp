#include "msa/rows.hpp"

#include <gmock/gmock.h>

#include "sequence/alphabet.hpp"
#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {
namespace {

/// In percent of the columns that `row` spans. Neither has gaps.
double identity_with(const Hsp& row, const Hsp& other) {
  int same = 0;
  for (std::uint64_t at = std::max(row.query_start, other.query_start);
       at <= std::min(row.query_end, other.query_end); ++at)
    same += static_cast<int>(row.subject_row.at(at - row.query_start) ==
                             other.subject_row.at(at - other.query_start));
  return 100.0 * same / static_cast<double>(row.subject_row.size());
}

TEST(Thinning, KeepsTheRowsThatAreUnlikeAllKeptBefore) {
  RandomSequences random(1);
  const Sequence query = random.make(150);
  const auto row_of = [&](Letters relative, std::size_t begin, std::size_t end) {
    return Hsp{.query_start = begin + 1,
               .query_end = end,
               .query_row = decode(Letters(query).first(end).subspan(begin)),
               .subject_row = decode(relative.first(end).subspan(begin))};
  };
  std::vector<Sequence> relatives{query};
  std::vector<MsaRow> rows;
  while (rows.size() < 400) {
    relatives.push_back(random.mutate(relatives[random.below(relatives.size())], random.below(20), 0));
    rows.push_back({.hsp = row_of(relatives.back(), random.below(70), random.between(80, 150))});
  }
  for (const double max_identity : {50, 80, 95, 100}) {
    std::vector<Hsp> stack{row_of(query, 0, query.size())};
    std::vector<const MsaRow*> expected;
    for (const MsaRow& row : rows) {
      if (std::ranges::any_of(stack,
                              [&](const Hsp& kept) { return identity_with(row.hsp, kept) > max_identity; }))
        continue;
      stack.push_back(row.hsp);
      expected.push_back(&row);
    }
    EXPECT_EQ(thin(query, rows, max_identity), expected) << max_identity;
  }
}

}  // namespace
}  // namespace shardblast::testing
