// The protein scan: the block and band filters or the spaced one, then an exact Smith-Waterman score for each
// pair that passes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "kernels/common/scan_counts.hpp"
#include "kernels/profile.hpp"

namespace shardblast::kernels {

struct ScanQuery {
  /// Never empty. Scores and gap costs must be small: any score plus GapCosts::first() fits a signed byte.
  Profile profile;
  /// The query's share of the filter threshold. Without it every subject is scored.
  std::optional<std::int32_t> filter_term;
  /// Pairs that score less are not returned.
  std::int32_t lowest_score = 0;
  /// A pair that falls short of the block filter's threshold by this much at most goes to the band filter.
  std::uint8_t band_lead = 0;
};

/// Scans of one name, with as many queries, have the same queries and rules. A batch of 0 has no name.
struct QueriesName {
  std::uint64_t batch = 0;
  std::size_t first = 0;
  bool operator==(const QueriesName&) const = default;
};

struct ProteinScan {
  std::span<const ScanQuery> queries;
  GapCosts gaps;
  /// See length_term().
  std::int32_t threshold_slope = 0;
  /// If not 0, so many of kSeedShapes take the block filter's place, and every query has a filter term.
  std::uint32_t seed_shapes = 0;
  /// Lets a back end keep its tables from slab to slab.
  QueriesName name;
};

struct ScoredPair {
  std::uint32_t query;
  std::uint32_t subject;  ///< its index in the slab
  std::int32_t score;
};

/// Receives pairs in no fixed order, from one thread at a time.
using PairSink = std::function<void(std::span<const ScoredPair>)>;

}  // namespace shardblast::kernels
