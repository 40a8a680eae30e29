// Which filter a protein scan uses, and how strictly.
#pragma once

#include <cstdint>
#include <optional>

#include "scoring/substitution.hpp"
#include "settings/settings.hpp"

namespace shardblast {

/// A pair passes at `level` in the block filter, or in a band around a stripe that falls `lead` short of it.
struct BandLevels {
  double level;
  double lead;
};

struct FilterChoice {
  /// A pair passes if lambda * score - ln(query length * subject length) reaches this. Unset for no filter.
  std::optional<double> level;
  std::uint32_t seed_shapes = 0;  ///< of the spaced filter; 0 for the block filter
  /// For queries that are long enough to gain by the band filter, if any do.
  std::optional<BandLevels> band;
};

/// `database_residues` is the size that E-values use.
FilterChoice choose_filter(const Settings& settings, const Substitution& matrix,
                           std::uint64_t database_residues);

}  // namespace shardblast
