#include "protein/forward.hpp"

#include <gmock/gmock.h>

#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {
namespace {

TEST(Forward, AShortCutGivesTheEvalueExactlyWhenItIsAboveTheLimit) {
  using enum kernels::Step;
  constexpr double kLetters = 1e8;
  constexpr double kLimit = 1e-8;
  const Substitution matrix = load_substitution("BLOSUM62");
  RandomSequences random(2);
  int above = 0;
  for (int round = 0; round < 300; ++round) {
    const Sequence left = random.make(40);
    const Sequence right = random.make(40);
    const auto gap = static_cast<std::uint32_t>(random.between(1, 9));
    const std::size_t changes = random.between(40, 80);
    Sequence query = concatenate({left, random.make(gap), right});
    Sequence subject = random.mutate(concatenate({left, right}), changes, 0);
    if (round % 2 == 1) std::swap(query, subject);
    const Alignment alignment{
        .end = {query.size(), subject.size()},
        .path = {{kPair, 40}, {round % 2 == 1 ? kSubjectOnly : kQueryOnly, gap}, {kPair, 40}}};
    const ForwardModel model(query, nullptr, matrix);
    const double evalue = model.evalue(alignment, subject, kLetters);
    EXPECT_EQ(model.evalue_above(kLimit, alignment, subject, kLetters),
              evalue > kLimit ? std::optional(evalue) : std::nullopt);
    above += static_cast<int>(evalue > kLimit);
  }
  EXPECT_THAT(above, ::testing::AllOf(::testing::Gt(50), ::testing::Lt(250)));
}

}  // namespace
}  // namespace shardblast::testing
