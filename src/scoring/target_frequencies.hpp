#pragma once

#include <optional>

#include "scoring/substitution.hpp"

namespace shardblast {

/// ln(x_ij / (p_i q_j)) for the target frequencies x that are nearest the matrix's own among those with row
/// sums p, column sums q and a relative entropy of 0.44 nats. Covers the standard residues, B, J and Z.
/// Nothing if there is no such x.
std::optional<RealMatrix> refit_log_odds(const RealMatrix& log_odds, const ResidueVector& p,
                                         const ResidueVector& q);

}  // namespace shardblast
