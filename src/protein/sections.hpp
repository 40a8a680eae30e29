// A pair's alignments, sorted into the parts of it where they can meet. They need then be compared only
// within a section, however many a chromosome has.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "protein/framed_alignment.hpp"
#include "protein/subject_frames.hpp"

namespace shardblast {

/// Whether an alignment meets only those of its own frames, or all of its strand.
enum class Scope { kFrame, kStrand };

/// A part of the translated side, or all of two proteins.
struct Section {
  std::uint64_t begin = 0;
  std::uint64_t end = std::numeric_limits<std::uint64_t>::max();  ///< may lie past the frame's
  FramedAlignments alignments;                                    ///< best first, but an optimum last
};

/// Gives each alignment BLAST+'s border, and joins the sections that meet.
std::vector<Section> sections_of(FramedAlignments alignments, Scope scope);

/// A section's letters, in the frames of its first alignment. They last until that frame is read again.
struct SectionLetters {
  SectionLetters(const Section& section, const Profile& whole_query, SubjectFrames& whole_subject);

  Point origin;
  Profile query;
  Letters subject;
};

/// Of those that share a start, and then of those that share an end, the best stays.
FramedAlignments without_shared_ends(FramedAlignments alignments);
/// Also drops those that a better one contains.
FramedAlignments without_redundant(FramedAlignments alignments);
FramedAlignments without_contained_in_strand(FramedAlignments alignments);

/// Adds an alignment that the seeds did not lead to. It displaces the worse ones that run along it.
void add_better(FramedAlignments& alignments, FramedAlignment better);

}  // namespace shardblast
