#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "kernels/alphabet.hpp"
#include "scoring/score_scale.hpp"

namespace shardblast {

/// E-values with BLAST+'s finite-size correction (Park, Sheetlin, Ma, Madden and Spouge, 2012).
class ProteinStatistics {
 public:
  /// Costs that are not given are the matrix's default. Refuses those that have no constants.
  ProteinStatistics(std::string_view matrix, std::optional<int> gap_open, std::optional<int> gap_extend,
                    SearchSpace space);

  [[nodiscard]] GapCosts gaps() const { return gaps_; }
  [[nodiscard]] double letters() const { return space_.letters; }
  [[nodiscard]] const ScoreScale& gapped() const { return gapped_; }
  [[nodiscard]] const ScoreScale& ungapped() const { return ungapped_; }

  [[nodiscard]] double evalue(double score, std::uint64_t query_length, std::uint64_t subject_length) const;
  /// No lower score reaches `evalue`, with a subject of any length.
  [[nodiscard]] std::int32_t lowest_score(double evalue, std::uint64_t query_length) const;

 private:
  /// A moment of an alignment's length, as a function of its score.
  struct Line {
    double slope = 0;
    double intercept = 0;
  };

  struct Moments;
  struct UsualScores;

  [[nodiscard]] Moments moments_of(double score) const;

  GapCosts gaps_;
  ScoreScale gapped_;
  ScoreScale ungapped_;
  Line mean_;
  Line variance_;
  Line covariance_;
  SearchSpace space_;
  std::shared_ptr<const UsualScores> usual_;
};

}  // namespace shardblast
