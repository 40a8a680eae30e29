// Sum statistics: HSPs that follow each other in both sequences share one E-value.
#pragma once

#include <cstdint>
#include <span>

#include "translated/scoring.hpp"

namespace shardblast {

/// The most residues between close HSPs.
inline constexpr std::uint64_t kLinkGap = 40;

/// Sets `evalue` and `linked` in alignments of one strand of the query with one strand of the subject.
///
/// Linking::kUneven grows a chain from each HSP, the best first, for as long as that lowers the E-value of
/// both parts. Neighbours are close on the protein, and at most an intron apart on the translated side.
///
/// Linking::kEven takes the best chain of close HSPs or the best of HSPs at any distance, whichever has the
/// lower E-value, and goes on with the rest. It needs all the query's `frames`.
void link_alignments(std::span<FramedAlignment> alignments, const TranslatedScoring& scoring,
                     std::span<const MeasuredFrame> frames, std::uint64_t subject_residues);

}  // namespace shardblast
