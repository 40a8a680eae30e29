// Extensions that may run for megabases, in memory that does not grow with them.
#pragma once

#include <functional>
#include <optional>

#include "align/gapped.hpp"
#include "align/subject_window.hpp"

namespace shardblast {

struct LongPairing {
  Letters query;
  SubjectWindow* subject;
  const ScoreMatrix* matrix;
  GapCosts gaps;
  bool breaks_ties_greedily;  ///< as megablast does: the earlier start, and a gap before a pair
};

/// Without gaps, to both sides of the edge before `from`. Its seed is the middle of its longest run of
/// matches.
Alignment extend_gapless(const LongPairing& pairing, Point from, std::int32_t x_drop);

/// Tells from a long alignment's first stage, and the ends that would go on, that the rest is known already.
using IsKnown = std::function<bool(const Alignment& so_far, bool left_open, bool right_open)>;

/// Like extend_seed(), in stages: each starts from the best cell of the last, if that lay near the stage's
/// end.
std::optional<Alignment> extend_in_stages(const LongPairing& pairing, Point seed, std::int32_t x_drop,
                                          Detail detail, const IsKnown& is_known = {});

}  // namespace shardblast
