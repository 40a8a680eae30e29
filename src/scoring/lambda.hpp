#pragma once

#include <optional>

#include "scoring/substitution.hpp"

namespace shardblast {

/// The positive root of sum p_i q_j exp(lambda s_ij) = 1, or `ceiling` if the root lies above that. There is
/// none unless the expected score is negative.
std::optional<double> solve_lambda(const ScoreMatrix& scores, const ResidueVector& p, const ResidueVector& q,
                                   double ceiling);

}  // namespace shardblast
