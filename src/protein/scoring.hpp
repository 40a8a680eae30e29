#pragma once

#include <optional>

#include "kernels/protein_words/contract.hpp"
#include "scoring/composition.hpp"
#include "scoring/protein_statistics.hpp"

namespace shardblast {

using kernels::SeedRules;

inline constexpr double kTriggerBits = 22;

/// X-drops, in bits.
struct Drops {
  double gapless = 7;
  double first = 15;
  double final = 25;
};

/// All that a protein search's options settle about scores.
struct ProteinScoring {
  Substitution matrix;
  ProteinStatistics statistics;
  std::optional<CompositionAdjuster> adjuster;
  SeedRules seeds;
  double evalue;
  /// The limit before composition adjustment, which may improve a hit.
  double first_pass_evalue;
  bool aligned_rows;
  Drops drops;
  bool seeks_every_optimum = false;  ///< -use_sw_tback

  /// For an extension with gaps, in units of 1 / `scale`.
  [[nodiscard]] int x_drop(double bits, int scale = 1) const {
    return static_cast<int>(scale * statistics.gapped().drop(bits));
  }
};

}  // namespace shardblast
