// -comp_based_stats 1 with a profile: its scores, scaled to suit each subject's composition.
#pragma once

#include <array>
#include <vector>

#include "kernels/composition/scaled_profile.hpp"
#include "scoring/composition.hpp"
#include "scoring/query_profile.hpp"

namespace shardblast {

class ProfileScaling {
 public:
  ProfileScaling(Letters query, const QueryProfile& profile, const ProfileScorer& scorer);

  /// With gaps. As in BLAST+, it is not quite the profile's own.
  [[nodiscard]] double k() const { return k_; }
  /// In units of 1 / kFineScale. The subject must have standard residues.
  [[nodiscard]] kernels::ScaledProfile rows_for(const Composition& subject) const;

 private:
  static constexpr int kTerms = 24;
  using Series = std::array<double, kTerms>;

  [[nodiscard]] double ratio_for(const Composition& subject) const;

  std::vector<kernels::FineRow> fine_;
  /// For each residue, its mean odds over the positions, as a power series in the ratio of lambdas. It spares
  /// each subject a pass over the profile at each of Newton's steps.
  std::array<Series, kStandardResidues> odds_{};
  double k_;
};

}  // namespace shardblast
