// How the scores of tiles rate a subject for the first cut.
//
// A tile's score is only what a subject is sure of. An alignment may cross a tile's edge, and sum statistics
// join those of other frames and exons, so a subject may hope for the sum over tiles that could be joined.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "search/candidate.hpp"
#include "translated/aligner.hpp"

namespace shardblast {

/// A tile of the query and one of the subject that the scan has found to align.
struct TilePair {
  Region region;
  std::uint64_t frame_residues = 0;  ///< of the query's frame
  std::uint64_t record_length = 0;
};

/// A part for Shortlist::add_part().
Candidate to_part(const TilePair& pair, double evalue, std::uint64_t ordinal);
Candidate join_tile_pairs(std::span<const Candidate> parts, const TranslatedScoring& scoring);
/// In an order that depends only on their content.
std::vector<Region> regions_of(const Candidate& candidate);

}  // namespace shardblast
