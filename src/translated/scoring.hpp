// The numbers of a search in which the query, the subject or both are DNA read as protein.
#pragma once

#include <cstdint>
#include <optional>

#include "protein/framed_alignment.hpp"
#include "protein/scoring.hpp"
#include "scoring/length_adjustment.hpp"
#include "sequence/translation.hpp"

namespace shardblast {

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

}  // namespace shardblast
