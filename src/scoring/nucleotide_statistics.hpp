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

  /// Without gaps, and with gap costs beyond the table, the constants follow a query's ambiguity codes. There
  /// are none for a query whose expected score is not negative, or that is all N.
  [[nodiscard]] std::optional<NucleotideStatistics> for_query(Letters bases) const;

  /// The effective search space.
  [[nodiscard]] double cells(std::uint64_t query_length) const;
  /// Then E-values take a score for the even one below it.
  [[nodiscard]] bool rounds_to_even() const { return rounds_to_even_; }

 private:
  void set_ungapped(const ScoreScale& scale);

  int reward_;
  int penalty_;
  bool has_gapped_constants_ = false;
  ScoreScale gapped_;
  ScoreScale ungapped_;
  bool rounds_to_even_ = false;
  SearchSpace space_;
};

/// For codes of kBaseSymbols. An ambiguity code scores the mean of what it may stand for.
int base_score(Letter a, Letter b, int reward, int penalty);

}  // namespace shardblast
