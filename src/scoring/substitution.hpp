#pragma once

#include <array>
#include <string>
#include <string_view>

#include "kernels/composition/matrix.hpp"

namespace shardblast {

using ResidueVector = kernels::PerResidue;
using kernels::RealMatrix;

/// A BLOSUM or PAM matrix. U scores as C, and O as X.
struct Substitution {
  std::string name;
  ScoreMatrix scores{};
  RealMatrix log_odds{};  ///< in nats
  ResidueVector background{};
  ResidueVector robinson{};  ///< the frequencies that statistics assume
  double lambda = 0;         ///< ungapped, for Robinson's frequencies
};

/// The name may be in any case.
Substitution load_substitution(std::string_view name);

/// The letter whose scores this one has.
constexpr Letter scored_as(Letter letter) {
  if (letter == residue('U')) return residue('C');
  return letter == residue('O') ? residue('X') : letter;
}

}  // namespace shardblast
