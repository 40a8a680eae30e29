#pragma once

#include <cstdint>

namespace shardblast::kernels {

/// Every scan has a stage without gaps, the filter, and one that scores its survivors with gaps.
struct ScanCounts {
  double filter_seconds = 0;
  double score_seconds = 0;
  std::uint64_t survivors = 0;
  /// Real query letters times real subject letters; counted for proteins only.
  std::uint64_t scored_cells = 0;
};

}  // namespace shardblast::kernels
