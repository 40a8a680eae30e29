// BLAST+'s rounds of extension with gaps, for blastp, blastx and tblastn.
//
// Within a pair, each extension decides whether the next one runs. So a round goes in waves: every pair names
// its next jobs, the jobs run as one flat array, and every pair takes its results. The rules thus stay on the
// host, and no pair's alignments depend on the others that it goes with.
#pragma once

#include <cstdint>
#include <span>

#include "protein/framed_alignment.hpp"
#include "protein/scoring.hpp"
#include "protein/subject_frames.hpp"
#include "protein/waves.hpp"

namespace shardblast {

/// One strand of a query with one strand of a subject. Each round replaces its alignments.
struct StrandPair {
  SubjectFrames* subject;  ///< no other pair's
  FramedAlignments alignments;
  /// Of two proteins: the masked query's Smith-Waterman score, if its optimum is to make up for the seeds.
  std::int32_t best_score = 0;
  const MeasuredFrame* query = nullptr;  ///< goes with that score
};

/// From gapless alignments to scores and ends, with the plain scores.
void extend_first(std::span<StrandPair> pairs, const ProteinScoring& scoring, ProteinJobs& jobs);

/// From those to paths. A matrix that is adjusted is fitted to the section around each alignment.
void extend_finally(std::span<StrandPair> pairs, const ProteinScoring& scoring, ProteinJobs& jobs);

}  // namespace shardblast
