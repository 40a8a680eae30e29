// The final alignments of a protein query with its candidates.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "protein/framed_alignment.hpp"
#include "protein/scoring.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

struct ProteinCandidate {
  Letters letters;
  /// Its Smith-Waterman score with the masked query, or 0 to follow the words alone.
  std::int32_t best_score = 0;
  std::vector<Interval> masks;  ///< they start no hit
};

class ProteinAligner {
 public:
  /// Both must outlive the aligner.
  ProteinAligner(const ProteinScoring& scoring, const QueryFrame& query);

  /// For each candidate, the HSPs that reach the E-value, best first.
  [[nodiscard]] std::vector<std::vector<Hsp>> align(std::span<const ProteinCandidate> candidates) const;

 private:
  void align_group(std::span<const ProteinCandidate> candidates, std::span<std::vector<Hsp>> hsps) const;
  [[nodiscard]] FramedAlignments find_gapless(const ProteinCandidate& candidate) const;
  void keep_significant(FramedAlignments& alignments, Letters subject, double evalue) const;
  [[nodiscard]] Hsp report(const FramedAlignment& alignment, Letters subject) const;

  const ProteinScoring& scoring_;
  MeasuredFrame query_;
  WordSeeder seeder_;
};

}  // namespace shardblast
