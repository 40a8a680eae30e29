#include "search/small_search.hpp"

#include <gtest/gtest.h>

namespace shardblast::testing {
namespace {

TEST(SmallSearch, GrowsWithBothSidesAndShrinksWithThreads) {
  const ExpectedSearch protein{Program::kBlastp, std::nullopt, 500};
  EXPECT_TRUE(is_small(protein, 200'000'000, 16));
  EXPECT_FALSE(is_small(protein, 200'000'000, 1));
  EXPECT_FALSE(is_small(protein, 20'000'000'000, 16));
  EXPECT_FALSE(is_small({Program::kBlastp, std::nullopt, 50'000}, 200'000'000, 16));
  EXPECT_TRUE(is_small({Program::kBlastn, std::nullopt, 1500}, 20'000'000, 1));
  EXPECT_FALSE(is_small({Program::kBlastn, "blastn", 1500}, 20'000'000, 1));
}

TEST(SmallSearch, KnowsNothingOfAPipeOrAMissingFile) {
  EXPECT_FALSE(expect_search({"-"}, {}));
  EXPECT_FALSE(expect_search({"/dev/null"}, {}));
  EXPECT_FALSE(expect_search({"no-such-file"}, {}));
  EXPECT_EQ(expect_search(Queries::from_text(">q\nMKV\n"), {}).value_or(ExpectedSearch()).query_letters, 7);
}

}  // namespace
}  // namespace shardblast::testing
