// The plain kernels, on cases small enough to check by hand. BLOSUM62: W/W 11, A/A 4, C/C 9, W/A -3, W/D -4.
#include <gtest/gtest.h>

#include <cmath>

#include "kernels/block_filter/reference.hpp"
#include "kernels/extend/contract.hpp"
#include "kernels/spaced_filter/reference.hpp"
#include "scoring/substitution.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast::kernels {
namespace {

constexpr GapCosts kGaps{11, 1};

const ScoreMatrix& blosum62() {
  static const ScoreMatrix matrix = load_substitution("BLOSUM62").scores;
  return matrix;
}

int filter(const std::string& query, const std::string& subject) {
  return reference::filter_score(encode(query), encode(subject), make_filter_matrix(blosum62()));
}

Extension extend(const std::string& query, const std::string& subject, int x_drop) {
  return reference::extend(
      {Ray::forward(encode(query), 0), Ray::forward(encode(subject), 0), &blosum62(), kGaps, x_drop, true});
}

TEST(ReferenceFilter, ClampsOnlyBetweenBlocks) {
  EXPECT_EQ(filter("W", "W"), 11);
  EXPECT_EQ(filter("WWWWWWWW", "DDDDDDDW"), 11);  // only the query's first letter meets the subject
  EXPECT_EQ(filter("WWWWWWWWWWWWWWWW", "DDDWWDDD"), 22 - 12);
  EXPECT_EQ(filter("WWWWWWWWWWWWWWWW", "DDDDDDDDWW"), 22);
}

TEST(ReferenceSeeds, NeedThreeClassesAndAgreeingSurroundings) {
  const auto seeded = [](const std::string& query, const std::string& subject) {
    return reference::seeded_score(encode(query), encode(subject), blosum62(), 1);
  };
  EXPECT_EQ(seeded("WADWADWADW", "WADWADWADW"), 4 * 11 + 3 * 4 + 3 * 6);
  EXPECT_EQ(seeded("WADWADWADW", "WCDWWDWADW"),
            4 * 11 + 0 - 3 + 4 + 3 * 6);  // C for A; the shape skips the fifth
  EXPECT_EQ(seeded("WADWADWADW", "WWDWADWADW"), std::nullopt);
  EXPECT_EQ(seeded("WAWWAWWAWW", "WAWWAWWAWW"), std::nullopt);
  EXPECT_EQ(seeded("WXDWADWADW", "WXDWADWADW"), std::nullopt);
  const auto flanked = [](char flank) {
    return std::string(9, flank) + "WADWADWADW" + std::string(13, flank);
  };
  EXPECT_EQ(seeded(flanked('G'), flanked('L')), std::nullopt);
  EXPECT_EQ(seeded(flanked('I'), flanked('L')), 74 + 22 * 2);
}

TEST(ReferenceFilter, FoldsRareSubjectLetters) {
  EXPECT_EQ(filter("C", "U"), 9);
  EXPECT_EQ(filter("L", "J"), 4);
  EXPECT_EQ(filter("*", "*"), 1);
}

TEST(ReferenceFilter, SeesAShortMatchWholeAtEveryPlaceInALongSubject) {
  const std::string match(kWindowOverlap, 'W');
  for (std::size_t before = 0; before < 2100; before += kBlock) {
    ASSERT_EQ(filter(match, std::string(before, 'D') + match + std::string(2100 - before, 'D')), 11 * 64)
        << before;
  }
}

TEST(Windows, CoverEveryLengthWithinTheLimit) {
  for (const std::uint32_t longest : {kQueryWindow, kSubjectWindow}) {
    for (std::uint32_t length = 1; length <= 1'000'000; ++length) {
      const Windows windows(length, longest);
      const std::uint32_t last = windows.count() - 1;
      ASSERT_LT(windows.start(last), length);
      ASSERT_LE(std::max(windows.size(0), windows.size(last)), longest) << length;
    }
  }
}

TEST(LengthTerm, IsCloseToTheLogarithm) {
  for (std::uint32_t length = 1; length <= 1'000'000; length += 1 + length / 97) {
    EXPECT_NEAR(length_term(length, 512) / 512.0, std::log2(length), 0.02);
  }
}

TEST(ReferenceLocalEnd, BridgesAGapThatPays) {
  const auto end = [](const std::string& query, const std::string& subject) {
    return reference::find_local_end(encode(query), encode(subject), blosum62(), kGaps);
  };
  EXPECT_EQ(end("WWCC", "DWWAAACCD"), (LocalEnd{22 - 14 + 18, 4, 8}));
  EXPECT_EQ(end("WWC", "DWWDDDCD"), (LocalEnd{22, 2, 3}));
  EXPECT_EQ(end("W", "D"), LocalEnd{});
}

TEST(ReferenceExtension, CrossesOnlyADropWithinItsLimit) {
  EXPECT_EQ(extend("WDDWW", "WWWWW", 7).score, 11);
  EXPECT_EQ(extend("WDDWW", "WWWWW", 8), (Extension{25, 5, 5, {{Step::kPair, 5}}}));
}

TEST(ReferenceExtension, TracesGapsOnBothSides) {
  EXPECT_EQ(extend("WWCCC", "WWDDDCCC", 30),
            (Extension{22 - 14 + 27, 5, 8, {{Step::kPair, 2}, {Step::kSubjectOnly, 3}, {Step::kPair, 3}}}));
  EXPECT_EQ(extend("DWW", "WW", 30), (Extension{10, 3, 2, {{Step::kQueryOnly, 1}, {Step::kPair, 2}}}));
}

}  // namespace
}  // namespace shardblast::kernels
