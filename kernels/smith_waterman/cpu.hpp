#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/alphabet.hpp"

namespace shardblast::kernels::cpu {

/// The exact Smith-Waterman score of the query against each subject. Fastest with the longest first.
std::vector<std::int32_t> score_subjects(Letters query, std::span<const Letters> subjects,
                                         const ScoreMatrix& matrix, GapCosts gaps);

}  // namespace shardblast::kernels::cpu
