// Query windows packed side by side, so that one pass over the subjects serves many queries.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/block_filter.hpp"
#include "kernels/protein_scan.hpp"

namespace shardblast::kernels {

/// Kernels keep one maximum for each segment of columns, so a segment belongs to one query.
inline constexpr std::uint32_t kSegmentColumns = 32;
inline constexpr std::uint32_t kPanelSegments = kPanelColumns / kSegmentColumns;

/// Each window starts a segment with 7 letters of padding: these are its columns -7 to -1, and they end the
/// sums of the window before it.
struct Panel {
  Letter letters[kPanelColumns + kBlock];
  std::uint32_t query[kPanelSegments];
  std::int32_t query_term[kPanelSegments];
  std::uint32_t window_starts;  ///< bit s: H is not carried into segment s
  std::uint32_t segments;       ///< those in use
};

/// Packs the queries that have a filter term.
std::vector<Panel> pack_panels(std::span<const ScanQuery> queries);

}  // namespace shardblast::kernels
