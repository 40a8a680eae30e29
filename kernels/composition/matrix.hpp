// Score matrices fitted to the composition of two sequences (Schaffer et al., 2001; Yu and Altschul, 2005).
#pragma once

#include <optional>

#include "kernels/composition/contract.hpp"

namespace shardblast::kernels {

/// Indexed like a ScoreMatrix.
using RealMatrix = std::array<std::array<double, kProteinLetters>, kProteinLetters>;

/// What every adjustment of one matrix starts from. Scores are in the fine units of its result.
struct MatrixRules {
  RealMatrix log_odds{};  ///< in nats
  PerResidue background{};
  ScoreMatrix scores{};
  double lambda = 0;
};

struct Composition {
  Composition() = default;
  explicit Composition(Letters letters);

  PerResidue frequencies{};
  std::uint64_t residues = 0;  ///< standard ones, and U
  std::uint64_t length = 0;
};

/// Both sequences must have standard residues.
struct MatrixJob {
  Composition query;
  Composition subject;
  bool refits = false;  ///< if not, or if that fails, the matrix is only scaled
};

struct AdjustedMatrix {
  ScoreMatrix scores{};
  bool is_refitted = false;
};

AdjustedMatrix adjust_matrix(const MatrixRules& rules, const MatrixJob& job);

/// ln(x_ij / (p_i q_j)) for the target frequencies x that are nearest the matrix's own among those with row
/// sums p, column sums q and a relative entropy of 0.44 nats. Covers the standard residues, B, J and Z.
/// Nothing if there is no such x.
std::optional<RealMatrix> refit_log_odds(const RealMatrix& log_odds, const PerResidue& p,
                                         const PerResidue& q);

/// The root of the sum of p_i q_j exp(lambda s_ij) = 1, or `ceiling` if that is lower. Nothing if the
/// expected score is not negative.
std::optional<double> solve_lambda(const ScoreMatrix& scores, const PerResidue& p, const PerResidue& q,
                                   double ceiling);

}  // namespace shardblast::kernels
