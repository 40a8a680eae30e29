// From options to the numbers of a protein search.
#pragma once

#include <cstdint>

#include "align/protein_aligner.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

ProteinScoring make_protein_scoring(const SearchOptions& options, std::uint64_t database_letters);

}  // namespace shardblast
