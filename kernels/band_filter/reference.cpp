#include <algorithm>
#include <array>
#include <iterator>

#include "kernels/band_filter/contract.hpp"

namespace shardblast::kernels::reference {

int band_score(const Profile& query, int stripe, Letters window, GapCosts gaps) {
  const auto score = [&](int column, int letter) {
    const int position = stripe - kBandPositionsBefore + column;
    if (position < 0 || position >= std::ssize(query)) return -gaps.first();
    return std::max<int>(query[position][window[letter]], -gaps.first());
  };

  int anchor = 0;
  std::array<int, kBandWidth> gapless{};
  for (int letter = 0, best = 0; letter < std::ssize(window); ++letter) {
    for (int at = kBandWidth - 1; at >= 0; --at) {
      gapless[at] = std::max(0, (at > 0 ? gapless[at - 1] : 0) + score(kAnchorPositionsFrom + at, letter));
      if (at >= kBandWidth - kStripe && gapless[at] > best) best = gapless[at], anchor = letter;
    }
  }

  int best = 0;
  std::array<int, kBandPositions> above{};
  std::array<int, kBandPositions> subject_gap{};
  for (int row = 0; row < kBandSteps * kStripe; ++row) {
    const int letter = anchor - kBandLettersBefore + row;
    if (letter < 0 || letter >= std::ssize(window)) continue;
    const int first = row / kStripe * kStripe;
    for (int column = first, diagonal = 0, query_gap = 0; column < first + kBandWidth; ++column) {
      subject_gap[column] = std::max(subject_gap[column] - gaps.extend, above[column] - gaps.first());
      const int h = std::max({0, diagonal + score(column, letter), subject_gap[column], query_gap});
      diagonal = above[column];
      above[column] = h;
      query_gap = std::max(query_gap - gaps.extend, h - gaps.first());
      best = std::max(best, h);
    }
  }
  return std::min(best, kLargestBandScore);
}

}  // namespace shardblast::kernels::reference
