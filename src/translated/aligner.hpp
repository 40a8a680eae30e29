// The final alignments of a query with its candidates, where either or both are DNA read as protein.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "translated/frame_seeds.hpp"
#include "translated/scoring.hpp"

namespace shardblast {

/// A subject, and where the scan has found it to align.
struct TranslatedCandidate {
  std::uint64_t length = 0;
  SubjectWindow::Read read;  ///< called from many threads
  std::vector<Region> regions;
};

class TranslatedAligner {
 public:
  /// `query_length` is in the query's own letters. The other arguments must outlive the aligner.
  TranslatedAligner(const TranslatedScoring& scoring, std::span<const QueryFrame> frames,
                    std::uint64_t query_length);

  /// For each candidate, the HSPs in and around its regions that reach the E-value, best first, in the
  /// sequences' own coordinates. Neither the regions' order nor the other candidates matter.
  [[nodiscard]] std::vector<std::vector<Hsp>> align(std::span<const TranslatedCandidate> candidates) const;

 private:
  struct Strands;

  void advance(Strands& strands, QueryWords& words, const TranslatedCandidate& candidate, bool is_last) const;
  [[nodiscard]] std::vector<FramedAlignment> extend(std::vector<FramedAlignment> alignments,
                                                    SubjectFrames& subject) const;
  void keep_significant(std::vector<FramedAlignment>& alignments, std::uint64_t subject_residues,
                        double evalue) const;
  [[nodiscard]] Hsp report(const FramedAlignment& alignment, SubjectFrames& subject) const;

  const TranslatedScoring& scoring_;
  std::uint64_t query_length_;
  std::vector<MeasuredFrame> frames_;
};

}  // namespace shardblast
