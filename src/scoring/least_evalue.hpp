#pragma once

namespace shardblast {

/// BLAST+ prints anything smaller as zero, and ranks it as a tie.
inline constexpr double kLeastEvalue = 1e-180;

}  // namespace shardblast
