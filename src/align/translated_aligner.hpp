// The final alignments of a query with one subject, where either or both are DNA read as protein.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "align/protein_aligner.hpp"
#include "align/subject_window.hpp"
#include "sequence/translation.hpp"

namespace shardblast {

/// All that a translated search's options settle about scores.
struct TranslatedScoring {
  ProteinScoring protein;
  GeneticCode subject_code;

  /// The E-value of a lone HSP with a score from the plain matrix. The subject's length is in its own letters.
  [[nodiscard]] double evalue(double score, std::uint64_t frame_residues, std::uint64_t subject_length) const;
  /// No lower score reaches `evalue`, with a subject of any length.
  [[nodiscard]] std::int32_t lowest_score(double evalue, std::uint64_t frame_residues) const;
};

/// One frame of a query, or the whole of a protein.
struct QueryFrame {
  int frame = 0;
  std::vector<Letter> real;
  std::vector<Letter> masked;  ///< X where masked, softly or not
};

/// A tile of the query and a tile of the subject that the scan has found to align.
struct Region {
  FrameRange query;
  FrameRange subject;
  std::int32_t score = 0;  ///< Smith-Waterman, within the two tiles
};

class TranslatedAligner {
 public:
  /// `query_length` is in the query's own letters. The other arguments must outlive the aligner.
  TranslatedAligner(const TranslatedScoring& scoring, std::span<const QueryFrame> frames,
                    std::uint64_t query_length);

  /// The HSPs in and around the regions that reach the E-value, best first, in the sequences' own
  /// coordinates. Regions are in an order that depends only on their content. Safe from many threads.
  [[nodiscard]] std::vector<Hsp> align(SubjectWindow& subject, std::span<const Region> regions) const;
};

}  // namespace shardblast
