// The band filter: what every form of it computes. It gives a second chance to a pair that falls a little
// short in the block filter, at a cost that does not grow with the pair's area.
//
// A stripe is 16 positions of a query window. Against a subject window, its score is the highest H of the
// blocks that end in it. It is tried if that comes within the query's band_lead of the pair's threshold, and
// the stripe before it does not:
//
// 1. Within the stripe and the 32 positions before it, alignments without gaps are scored. The anchor is the
//    first subject letter at which the best of those that end in the stripe ends.
// 2. Smith-Waterman runs over a staircase around the anchor, of steps 48 positions wide and 16 letters long.
//    The pair passes if that reaches its threshold.
//
// No score is below -GapCosts::first(), which is also that of positions outside the query.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/profile.hpp"

namespace shardblast::kernels {

inline constexpr int kStripe = 16;
/// With 32, twice as many of BLAST+'s pairs are lost; with 64, a tenth fewer.
inline constexpr int kBandWidth = 3 * kStripe;
inline constexpr int kBandSteps = 14;
/// The staircase's first position lies so far before the stripe's, and its first letter before the anchor.
inline constexpr int kBandPositionsBefore = (kBandSteps / 2 + 1) * kStripe;
inline constexpr int kBandLettersBefore = kBandSteps / 2 * kStripe + kStripe / 2;
inline constexpr int kBandPositions = (kBandSteps - 1) * kStripe + kBandWidth;
/// Where the positions of the first test start among those.
inline constexpr int kAnchorPositionsFrom = kBandPositionsBefore + kStripe - kBandWidth;

/// Band scores are capped here, which no threshold exceeds.
inline constexpr int kLargestBandScore = 255;

namespace reference {
/// `stripe` is a position in the query.
int band_score(const Profile& query, int stripe, Letters window, GapCosts gaps);
}  // namespace reference

namespace cpu {
/// Fastest with many windows, in the order of their lengths.
std::vector<int> band_scores(const Profile& query, int stripe, std::span<const Letters> windows,
                             GapCosts gaps);
}  // namespace cpu

}  // namespace shardblast::kernels
