// The nucleotide scan: word matches that are worth aligning.
//
// A match of the word is a seed if the match one base earlier on its diagonal is none, or if a record starts
// there. A seed is returned if it passes two tests, which are meant to pass whatever BLAST would go on to
// align:
//
// 1. Without gaps, over kLeftReach bases before the word's start and kRightReach from it: the two sides' best
//    scores reach the trigger, or one side has not yet fallen by the X-drop.
// 2. With gaps, within kBandRadius of the diagonal and kGappedReach query bases on each side: the two sides'
//    best scores reach the target. A side ends at the first row that lies wholly below its X-drop.
//
// Both look only at fixed surroundings, so a seed's fate does not depend on chunks, batches or thread order.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "kernels/common/packed_bases.hpp"
#include "kernels/common/scan_counts.hpp"

namespace shardblast::kernels {

inline constexpr std::uint32_t kLeftReach = 32;
inline constexpr std::uint32_t kRightReach = 64;
inline constexpr int kBandRadius = 10;
inline constexpr std::uint32_t kGappedReach = 96;
/// Seeds are not sought this near a slab's ends, and read no further than this.
inline constexpr std::uint32_t kHaloBases = 256;

/// Added to a base that may not be part of a word.
inline constexpr Letter kUnseeded = 4;
/// Matches nothing.
inline constexpr Letter kNoBase = 8 + kUnseeded;

/// One strand of one query.
struct SeedQuery {
  Letters bases;
  std::int32_t trigger = 0;
  std::int32_t target = 0;  ///< 0 passes every seed
};

struct WordRule {
  std::uint32_t length = 0;   ///< 4 to 32
  std::uint64_t pattern = 0;  ///< the set of its bases that must match
  /// If not 0, a match counts only with an earlier one that does not overlap it and starts at most this far
  /// before it: 63 at most.
  std::uint32_t two_hit_window = 0;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool is_plain() const {
    return pattern == first_bases(length) && two_hit_window == 0;
  }
};

struct SeedScoring {
  std::int32_t reward = 0;
  std::int32_t penalty = 0;  ///< negative
  GapCosts gaps;
  std::int32_t gapless_drop = 0;
  std::int32_t gapped_drop = 0;
};

struct SeedScan {
  std::span<const SeedQuery> queries;
  WordRule word;
  SeedScoring scoring;
};

/// Where a word starts.
struct Seed {
  std::uint32_t query;
  std::uint32_t query_position;
  std::uint32_t subject_position;  ///< in the slab
};

inline constexpr std::size_t kMostSeedsAtOnce = std::size_t{1} << 22;

/// Receives the seeds of one stretch of the slab after another, in no fixed order within each, and the
/// position before which all have now been given. A call has kMostSeedsAtOnce at most, or those of one
/// position.
using SeedSink = std::function<void(std::span<const Seed>, std::uint32_t complete_before)>;

}  // namespace shardblast::kernels
