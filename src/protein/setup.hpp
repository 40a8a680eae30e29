// From options to the numbers of a protein search.
#pragma once

#include <cstdint>

#include "protein/aligner.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

/// These settle the defaults that differ between programs.
CompositionMode composition_of(const SearchOptions& options);
std::optional<SegOptions> seg_of(const SearchOptions& options);
/// A nucleotide database counts as one frame.
SearchSpace residue_space(const SearchOptions& options, std::uint64_t database_letters);

ProteinScoring make_protein_scoring(const SearchOptions& options, std::uint64_t database_letters);

}  // namespace shardblast
