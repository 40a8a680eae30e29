// What the protein rounds work on. A protein is frame 0 of itself.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "align/alignment.hpp"
#include "query/frame.hpp"
#include "scoring/composition.hpp"
#include "scoring/length_adjustment.hpp"
#include "scoring/profile_scaling.hpp"

namespace shardblast {

/// A frame, with its scores and the numbers that depend on its length and composition.
struct MeasuredFrame {
  const QueryFrame* letters = nullptr;
  ScoreRows rows;
  ScoreScale ungapped;
  ScoreScale scale;  ///< that of its HSPs
  EffectiveSpace space;
  int trigger = 0;                          ///< the lowest score of a gapless alignment that is followed up
  const ProfileScaling* scaling = nullptr;  ///< of a profile, with composition statistics

  [[nodiscard]] Profile scored() const { return {letters->scored, rows}; }
  [[nodiscard]] Profile masked() const {
    return {letters->masked, letters->masked_rows.empty() ? rows : ScoreRows(letters->masked_rows)};
  }
};

/// Its positions count in the residues of its two frames.
struct FramedAlignment : Alignment {
  const MeasuredFrame* query = nullptr;
  int subject_frame = 0;
  Adjustment adjustment = Adjustment::kNone;
  double evalue = 0;
  std::uint32_t linked = 1;
  bool is_optimum = false;  ///< found by Smith-Waterman, not from a seed

  /// In the units of the plain matrix.
  [[nodiscard]] double plain_score() const {
    return static_cast<double>(score) / (adjustment == Adjustment::kNone ? 1 : kFineScale);
  }
  /// As in BLAST+, the bit score comes from the rounded score.
  void copy_scores(Hsp& hsp) const {
    hsp.score = std::llround(plain_score());
    hsp.bit_score = query->scale.bits(static_cast<double>(hsp.score));
    hsp.evalue = evalue;
    hsp.adjustment = adjustment;
    hsp.linked = linked;
  }
  [[nodiscard]] std::pair<int, int> frames() const { return {query->letters->frame, subject_frame}; }
  /// Where a point lies on the translated side; on the subject, if both are.
  [[nodiscard]] std::uint64_t along(Point point) const {
    return subject_frame == 0 ? point.query : point.subject;
  }
};

using FramedAlignments = std::vector<FramedAlignment>;

}  // namespace shardblast
