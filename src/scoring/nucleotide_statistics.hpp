#pragma once

#include <cstdint>
#include <optional>

#include "kernels/alphabet.hpp"
#include "scoring/score_scale.hpp"

namespace shardblast {

/// blastn's E-values, with the length adjustment of Altschul et al. (2001).
class NucleotideStatistics {
 public:
  /// No `gaps` for an ungapped search, and 0/0 for megablast's linear costs. Refuses what has no constants.
  NucleotideStatistics(int reward, int penalty, std::optional<GapCosts> gaps, SearchSpace space);

  [[nodiscard]] const ScoreScale& gapped() const { return gapped_; }
  [[nodiscard]] const ScoreScale& ungapped() const { return ungapped_; }

  /// The effective search space.
  [[nodiscard]] double cells(std::uint64_t query_length) const;
  [[nodiscard]] double evalue(std::int64_t score, double cells) const;
  [[nodiscard]] std::int32_t lowest_score(double evalue, double cells) const;

 private:
  ScoreScale gapped_;
  ScoreScale ungapped_;
  bool rounds_to_even_ = false;
  SearchSpace space_;
};

/// Indexed by the codes of kBaseSymbols. An ambiguity code scores the mean of what it may stand for.
ScoreMatrix make_base_matrix(int reward, int penalty, int scale);

}  // namespace shardblast
