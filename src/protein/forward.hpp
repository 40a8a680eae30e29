// For msa: the sum over all the alignments near an HSP (Forward; Eddy, 2008). A remote relative has many
// mediocre alignments, where a chance hit has one lucky one.
#pragma once

#include <array>
#include <optional>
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
  /// The same, if it is above `limit`. That is mostly settled without the sum.
  [[nodiscard]] std::optional<double> evalue_above(double limit, const Alignment& alignment, Letters subject,
                                                   double letters) const;

 private:
  /// The sum at which the E-value is 1.
  [[nodiscard]] double sum_by_chance(const Alignment& alignment, Letters subject, double letters) const;
  /// Over the paths in a band around the alignment. It stops after the row in which it reaches `enough`.
  [[nodiscard]] double sum_in_band(const Alignment& alignment, Letters subject, double enough) const;
  /// Over those of them that are part of the alignment. It stops as soon as it reaches `enough`.
  [[nodiscard]] double sum_on_path(const Alignment& alignment, Letters subject, double enough) const;

  /// Of each position: a letter's chance there over its chance anywhere.
  std::vector<std::array<float, kMatrixSize>> odds_;
};

}  // namespace shardblast
