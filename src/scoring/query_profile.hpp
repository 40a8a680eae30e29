// A query's own scores for each of its positions.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "scoring/score_scale.hpp"
#include "scoring/substitution.hpp"
#include "shardblast/profile.hpp"

namespace shardblast {

/// The scores that the kernels can hold. An alignment goes round the lowest by gaps.
inline constexpr int kLowestProfileScore = -64;
inline constexpr int kHighestProfileScore = 27;

/// Empty for a query that is a plain sequence.
struct QueryProfile {
  std::vector<ScoreRow> scores;
  /// All zero where nothing is known but the query's letter.
  std::vector<ResidueVector> frequencies;
  ProfileConstants constants;

  [[nodiscard]] bool empty() const { return scores.empty(); }
};

/// What a letter of a query with a profile takes in memory, with all that a search derives from it.
inline constexpr std::uint64_t kBytesPerProfileLetter = 640;

/// PSI-BLAST's way from frequencies to scores (Schaffer et al., 2001).
class ProfileScorer {
 public:
  static constexpr double kUnit = 200;
  /// In units of 1 / kUnit of the matrix's.
  using PreciseRow = std::array<std::int32_t, kProteinLetters>;

  ProfileScorer(Substitution matrix, const ScoreScale& gapped);

  [[nodiscard]] const Substitution& matrix() const { return matrix_; }
  [[nodiscard]] const ScoreScale& ideal() const { return ideal_; }
  [[nodiscard]] const ScoreScale& gapped() const { return gapped_; }

  [[nodiscard]] std::vector<PreciseRow> precise_rows(Letters query,
                                                     std::span<const ResidueVector> frequencies) const;
  /// Scaled until they have the matrix's lambda. Where no scale does that, they are the matrix's own.
  [[nodiscard]] QueryProfile score(Letters query, std::vector<ResidueVector> frequencies) const;
  /// Nothing unless the expected score is negative and some score is positive.
  [[nodiscard]] std::optional<ProfileConstants> constants_of(Letters query,
                                                             std::span<const ScoreRow> scores) const;

  static std::vector<ScoreRow> rounded(std::span<const PreciseRow> rows, double factor);

 private:
  [[nodiscard]] std::optional<double> find_factor(Letters query, std::span<const PreciseRow> rows) const;

  Substitution matrix_;
  ScoreScale ideal_;
  ScoreScale gapped_;
};

}  // namespace shardblast
