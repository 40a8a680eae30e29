// BLAST+'s two rounds of extension with gaps, for blastx and tblastn. All the alignments of a call have one
// strand.
#pragma once

#include <vector>

#include "translated/scoring.hpp"
#include "translated/subject_frames.hpp"

namespace shardblast {

/// Gives scores and ends only, from the plain matrix.
std::vector<FramedAlignment> extend_first(std::vector<FramedAlignment> gapless, SubjectFrames& subject,
                                          const ProteinScoring& scoring);

/// Gives paths. A matrix that is adjusted is fitted to the part of the frame around each alignment.
std::vector<FramedAlignment> extend_finally(std::vector<FramedAlignment> firsts, SubjectFrames& subject,
                                            const ProteinScoring& scoring);

}  // namespace shardblast
