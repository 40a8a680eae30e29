// The numbers of a search in which the query, the subject or both are DNA read as protein.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "protein/aligner.hpp"
#include "scoring/length_adjustment.hpp"
#include "sequence/translation.hpp"

namespace shardblast {

/// One frame of a query, or the whole of a protein.
struct QueryFrame {
  int frame = 0;
  std::vector<Letter> real;
  std::vector<Letter> masked;  ///< X where masked, softly or not
  std::vector<Letter> scored;  ///< X where masked hard
};

/// A frame, with the numbers that depend on its length and composition.
struct MeasuredFrame {
  const QueryFrame* letters = nullptr;
  ScoreScale ungapped;
  ScoreScale scale;  ///< that of its HSPs
  EffectiveSpace space;
  int trigger = 0;  ///< the lowest score of a gapless alignment that is followed up
};

/// How HSPs are chained for sum statistics; see linking.hpp.
enum class Linking { kNone, kUneven, kEven };

/// All that a translated search's options settle about scores.
struct TranslatedScoring {
  ProteinScoring protein;
  GeneticCode query_code;
  GeneticCode subject_code;
  bool translates_subject = false;
  bool has_gaps = true;
  SearchSpace space;  ///< in residues
  ScoreScale ideal;   ///< without gaps, for a query of usual composition
  Linking linking = Linking::kNone;
  std::uint64_t longest_intron = 0;  ///< in residues, for Linking::kUneven

  /// The E-value of a lone HSP with a score from the plain matrix. The subject's length is in its own
  /// letters.
  [[nodiscard]] double evalue(double score, std::uint64_t frame_residues, std::uint64_t subject_length) const;
  /// No lower score reaches `evalue`, with a subject of any length.
  [[nodiscard]] std::int32_t lowest_score(double evalue, std::uint64_t frame_residues) const;

  /// Nothing if the frame can have no hits.
  [[nodiscard]] std::optional<MeasuredFrame> measure(const QueryFrame& frame) const;
  [[nodiscard]] double lone_evalue(double score, const MeasuredFrame& frame,
                                   std::uint64_t subject_residues) const;
  /// See ChainSpace::decay.
  [[nodiscard]] double decay() const;
};

/// Its positions count in the residues of its two frames.
struct FramedAlignment : Alignment {
  const MeasuredFrame* query = nullptr;
  int subject_frame = 0;
  Adjustment adjustment = Adjustment::kNone;
  double evalue = 0;
  std::uint32_t linked = 1;

  /// In the units of the plain matrix.
  [[nodiscard]] double plain_score() const {
    return static_cast<double>(score) / (adjustment == Adjustment::kNone ? 1 : kFineScale);
  }
  [[nodiscard]] std::pair<int, int> frames() const { return {query->letters->frame, subject_frame}; }
  /// Where a point lies on the translated side; on the subject, if both are.
  [[nodiscard]] std::uint64_t along(Point point) const {
    return subject_frame == 0 ? point.query : point.subject;
  }
};

}  // namespace shardblast
