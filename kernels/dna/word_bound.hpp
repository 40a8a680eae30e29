// A bound on a pair's score that needs no extension. Where a short word of the query occurs nowhere in the
// subject, any alignment across it has a difference. Of the many distant copies of a gene, most then fall
// short.
#pragma once

#include <cstdint>

#include "kernels/dna/contract.hpp"

namespace shardblast::kernels {

/// For every alignment of the seed's strand with its record; kUnbounded if that is too long for words to
/// tell.
std::int32_t bound_by_words(const DnaRules& rules, const DnaSequences& sequences, const Segment& seed);

}  // namespace shardblast::kernels
