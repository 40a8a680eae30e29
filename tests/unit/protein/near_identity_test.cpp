#include "protein/near_identity.hpp"

#include <gtest/gtest.h>

#include <string>

#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

constexpr std::string_view kProtein = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVK";

std::size_t estimate(const std::string& subject) {
  return estimate_identities(encode(kProtein), encode(subject));
}

TEST(NearIdentity, CountsPairsAcrossSubstitutionsAndGaps) {
  const std::string protein(kProtein);
  EXPECT_EQ(estimate(protein), 60);
  EXPECT_EQ(estimate(std::string(protein).replace(10, 3, "WWW")), 57);
  EXPECT_EQ(estimate(std::string(protein).erase(30, 4)), 56);
  // Neither end's walk crosses ten letters, so a word must find the middle.
  EXPECT_EQ(estimate(std::string(protein).insert(40, 10, 'W').insert(20, 10, 'W')), 60);
  EXPECT_EQ(estimate(std::string(60, 'W')), 0);
}

TEST(NearIdentity, NeedsMoreThanNineteenPairsInTwenty) {
  const Alignment whole{.end = {60, 60}};
  EXPECT_TRUE(is_near_identical(whole, encode(kProtein), encode(std::string(kProtein).replace(10, 2, "WW"))));
  EXPECT_FALSE(
      is_near_identical(whole, encode(kProtein), encode(std::string(kProtein).replace(10, 3, "WWW"))));
}

}  // namespace
}  // namespace shardblast
