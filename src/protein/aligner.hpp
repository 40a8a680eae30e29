// The final alignments of a protein query with one subject.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "align/alignment.hpp"
#include "protein/two_hit.hpp"
#include "scoring/composition.hpp"
#include "scoring/protein_statistics.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

inline constexpr double kTriggerBits = 22;
inline constexpr double kUngappedDropBits = 7;
inline constexpr double kFirstDropBits = 15;
inline constexpr double kFinalDropBits = 25;
/// Masks a subject before a matrix is adjusted to it.
inline constexpr SegOptions kSubjectSeg{.window = 10, .low = 1.8, .high = 2.1};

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
};

/// The final extension with an adjusted matrix. Scores are in 1/32 units.
Alignment extend_adjusted(Letters query, Letters subject, Point seed, const ScoreMatrix& matrix,
                          const ProteinScoring& scoring);

/// A query's letters, in its three roles. They differ only where it is masked.
struct QueryViews {
  Letters real;
  Letters scored;  ///< X where masked hard
  Letters seeded;  ///< X where masked at all
};

class ProteinAligner {
 public:
  ProteinAligner(const ProteinScoring& scoring, const QueryViews& query);

  /// The HSPs that reach the E-value, best first. `best_score` is the Smith-Waterman score of the seeded
  /// query with this subject, or 0 to follow the words alone. Safe from many threads.
  [[nodiscard]] std::vector<Hsp> align(Letters subject, std::int32_t best_score) const;

 private:
  [[nodiscard]] Pairing plain(Letters query, Letters subject) const;
  [[nodiscard]] std::vector<Alignment> first_pass(Letters subject) const;
  [[nodiscard]] Alignment optimum(Letters subject, std::int32_t best_score) const;
  [[nodiscard]] std::vector<Alignment> align_plainly(Letters subject, std::int32_t best_score) const;
  [[nodiscard]] std::vector<Alignment> align_adjusted(const CompositionAdjuster& adjuster, Letters subject,
                                                      std::int32_t best_score, Adjustment& adjustment) const;

  const ProteinScoring& scoring_;
  QueryViews query_;
  Composition composition_;
  WordSeeder seeder_;
  int trigger_;
  int first_x_drop_;
  int final_x_drop_;
};

}  // namespace shardblast
