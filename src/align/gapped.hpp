#pragma once

#include "align/alignment.hpp"

namespace shardblast {

enum class Detail { kScore, kPath };

/// An extension to one side of a point.
struct Side {
  std::int64_t score = 0;
  Point letters;
  kernels::Path path;  ///< from the point outward
};

Side extend_rays(const kernels::ExtensionJob& job);
Alignment join(const Side& left, Point middle, const Side& right, GapCosts gaps);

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
