#pragma once

#include "align/alignment.hpp"

namespace shardblast {

enum class Detail { kScore, kPath };

/// X-drop extension to both sides. The seed pair belongs to the left side, as in BLAST+.
Alignment extend_seed(const Pairing& pairing, Point seed, std::int32_t x_drop, Detail detail);

/// The optimal local alignment, whose score is known. `x_drop` is only where the search for its path starts.
Alignment align_optimally(const Pairing& pairing, std::int32_t score, std::int32_t x_drop);

/// A pair inside the best-scoring stretch of a gapless run.
struct SeedChoice {
  Point seed;
  std::int32_t score;
};
SeedChoice choose_seed(const Pairing& pairing, Point begin, std::uint32_t length);

}  // namespace shardblast
