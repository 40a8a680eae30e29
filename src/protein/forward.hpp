// For msa: the sum over all the alignments near an HSP (Forward; Eddy, 2008). A remote relative has many
// mediocre alignments, where a chance hit has one lucky one.
#pragma once

#include <array>
#include <vector>

#include "align/alignment.hpp"
#include "scoring/composition.hpp"
#include "scoring/query_profile.hpp"

namespace shardblast {

class ForwardModel {
 public:
  /// The profile must have its gaps, and outlive this.
  ForwardModel(Letters query, const QueryProfile& profile, const Substitution& matrix);

  /// The chance hits that are expected to do as well, for each letter of a database of such subjects.
  [[nodiscard]] double chance(const Alignment& alignment, Letters subject,
                              const Composition& composition) const;

 private:
  std::vector<std::array<float, kStandardResidues>> odds_;
  std::span<const GapChances> gaps_;
  ResidueVector background_;
};

}  // namespace shardblast
