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

/// X-drop extension to both sides of a pair of letters, which belongs to the left side, as in BLAST+.
struct AnchorJob {
  Profile query;
  Letters subject;
  GapCosts gaps;
  std::int32_t x_drop;
  Point anchor;
  Detail detail;
};
Alignment extend_anchor(const AnchorJob& job);

/// The optimal local alignment, with its path.
struct OptimumJob {
  Profile query;
  Letters subject;
  GapCosts gaps;
  std::int32_t x_drop;       ///< only where the search for the path starts
  std::int32_t known_score;  ///< or kernels::kNoKnownScore
};
Alignment align_optimally(const OptimumJob& job);

/// The middle of the best stretch of a run of pairs, and that stretch's score.
struct AnchorChoice {
  Point anchor;
  std::int32_t score;
};
/// The run starts at `begin`, and has these letters of the subject.
AnchorChoice choose_anchor(const Profile& query, Point begin, Letters run);

}  // namespace shardblast
