// Between alignments and the kernels' jobs.
#pragma once

#include "align/alignment.hpp"
#include "kernels/protein_align/contract.hpp"

namespace shardblast {

enum class Detail { kScore, kPath };

/// The anchor's pair belongs to the left side, as in BLAST+.
inline kernels::AnchorJob anchored(kernels::AnchorJob job, Point anchor) {
  job.query_edge = static_cast<std::uint32_t>(anchor.query + 1);
  job.subject_edge = static_cast<std::uint32_t>(anchor.subject + 1);
  return job;
}

Alignment join(const kernels::BothSides& sides, GapCosts gaps);

/// In the order of sort_alignments().
void sort_seeds(std::vector<kernels::Gapless>& seeds);
inline Alignment to_alignment(const kernels::Gapless& seed) {
  return {.score = seed.score,
          .begin = {seed.query, seed.subject},
          .end = {seed.query + seed.length, seed.subject + seed.length}};
}

/// The middle of the best stretch of a run of pairs, and that stretch's score.
struct AnchorChoice {
  Point anchor;
  std::int32_t score;
};
/// The run starts at `begin`, and has these letters of the subject.
AnchorChoice choose_anchor(const Profile& query, Point begin, Letters run);
/// The best of those of its runs.
Point choose_anchor(const Alignment& alignment, const Profile& query, Letters subject);

}  // namespace shardblast
