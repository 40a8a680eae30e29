// For msa: the sum over all the alignments near an HSP (Forward; Eddy, 2008). A remote relative has many
// mediocre alignments, where a chance hit has one lucky one.
#pragma once

#include <array>
#include <vector>

#include "align/alignment.hpp"
#include "scoring/query_profile.hpp"

namespace shardblast {

class ForwardModel {
 public:
  /// Without a profile, or where it knows nothing, the odds are the matrix's.
  ForwardModel(Letters query, const QueryProfile* profile, const Substitution& matrix);

  /// At least 1: the factor by which a shared bias of composition alone explains the alignment.
  [[nodiscard]] double bias(const Alignment& alignment, Letters subject) const;
  /// By the sum, less the bias, in a database of this many letters. The sum stops once that is below 1e-20.
  [[nodiscard]] double evalue(const Alignment& alignment, Letters subject, double letters) const;

 private:
  /// Of each position: a letter's chance there over its chance anywhere.
  std::vector<std::array<float, kMatrixSize>> odds_;
};

}  // namespace shardblast
