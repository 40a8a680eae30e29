#pragma once

#include <optional>

#include "kernels/protein_words/contract.hpp"
#include "scoring/composition.hpp"
#include "scoring/protein_statistics.hpp"
#include "scoring/query_profile.hpp"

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
  double trigger_bits = kTriggerBits;
  std::optional<ProfileScorer> profiles;  ///< in a search that has any
  bool sums_paths = false;                ///< for E-values, in msa

  /// A profile is only ever scaled, which improves no hit.
  [[nodiscard]] double first_pass_evalue_of(const QueryProfile* profile) const {
    return profile == nullptr || sums_paths ? first_pass_evalue : evalue;
  }
  /// What the E-values of `statistics` are to be multiplied by.
  [[nodiscard]] double evalue_factor(const QueryProfile* profile) const {
    return profile == nullptr ? 1 : profile->constants.k / statistics.gapped().k;
  }

  /// For an extension with gaps, in units of 1 / `scale`.
  [[nodiscard]] int x_drop(double bits, int scale = 1) const {
    return static_cast<int>(scale * statistics.gapped().drop(bits));
  }
};

}  // namespace shardblast
