// The final alignments of a query with its candidates, where either or both are DNA read as protein.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "protein/rounds.hpp"
#include "translated/frame_seeds.hpp"
#include "translated/scoring.hpp"

namespace shardblast {

/// A subject, and where the scan has found it to align.
struct TranslatedCandidate {
  std::uint64_t length = 0;
  SubjectWindow::Read read;  ///< called from many threads
  std::vector<Region> regions;
  std::vector<Interval> masks;  ///< in its own letters; they start no hit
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

  /// Seeds each of a group with these words, and aligns it if they are the query's last.
  void advance(std::span<Strands> group, QueryWords& words, bool is_last) const;
  void extend(std::span<StrandPair> pairs) const;
  void keep_significant(std::vector<FramedAlignment>& alignments, std::uint64_t subject_residues,
                        double evalue) const;
  [[nodiscard]] Hsp report(const FramedAlignment& alignment, SubjectFrames& subject) const;

  const TranslatedScoring& scoring_;
  std::uint64_t query_length_;
  std::vector<MeasuredFrame> frames_;
};

}  // namespace shardblast
