// From options to the numbers of a protein search.
#pragma once

#include <cstdint>

#include "protein/scoring.hpp"
#include "settings/settings.hpp"

namespace shardblast {

/// A nucleotide database counts as one frame.
SearchSpace residue_space(const Settings& settings, std::uint64_t database_letters);

/// Whether BLAST+ would start more alignments with these flags than with the task's defaults.
bool asks_for_more_seeds(const Settings& settings, const Substitution& matrix);

ProteinScoring make_protein_scoring(const Settings& settings, std::uint64_t database_letters);

}  // namespace shardblast
