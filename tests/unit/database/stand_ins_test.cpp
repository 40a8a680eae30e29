#include "database/stand_ins.hpp"

#include <gmock/gmock.h>

#include "sequence/alphabet.hpp"

namespace shardblast::testing {
namespace {

std::vector<int> draw(StandIns stand_ins, Letter code, std::size_t count) {
  std::vector<std::uint8_t> packed(count / 4 + 1);
  stand_ins.fill(code, packed, 0, count);
  std::vector<int> bases(count);
  for (std::size_t at = 0; at < count; ++at) bases[at] = packed[at / 4] >> (at % 4 * 2) & 3;
  return bases;
}

TEST(StandIns, StartAnywhereInARecord) {
  const std::vector<int> all = draw({123'456, 0}, kAnyBase, 50'000);
  for (const int passed : {1, 32, 33, 9'999, 10'000, 49'001})
    EXPECT_THAT(draw(StandIns(123'456, passed), kAnyBase, 100),
                ::testing::ElementsAreArray(&all[passed], 100));
}

TEST(StandIns, AreEachOfTheBasesThatACodeAllows) {
  for (Letter code = kPlainBases; code <= kAnyBase; ++code) {
    unsigned seen = 0;
    for (const int base : draw({1000, 0}, code, 200)) seen |= 1U << base;
    EXPECT_EQ(seen, kBasesOfCode.at(code));
  }
}

}  // namespace
}  // namespace shardblast::testing
