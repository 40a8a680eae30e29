// The final alignments of a query with one subject, where either or both are DNA read as protein.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "align/frame_seeds.hpp"
#include "align/translated_scoring.hpp"

namespace shardblast {

class TranslatedAligner {
 public:
  /// `query_length` is in the query's own letters. The other arguments must outlive the aligner.
  TranslatedAligner(const TranslatedScoring& scoring, std::span<const QueryFrame> frames,
                    std::uint64_t query_length);

  /// The HSPs in and around the regions that reach the E-value, best first, in the sequences' own
  /// coordinates. The order of the regions does not matter. Safe from many threads.
  [[nodiscard]] std::vector<Hsp> align(SubjectWindow& subject, std::span<const Region> regions) const;

 private:
  [[nodiscard]] std::vector<FramedAlignment> align_strands(SubjectFrames& subject,
                                                           std::span<const Region> regions) const;
  void keep_significant(std::vector<FramedAlignment>& alignments, std::uint64_t subject_residues,
                        double evalue) const;
  [[nodiscard]] Hsp report(const FramedAlignment& alignment, SubjectFrames& subject) const;

  const TranslatedScoring& scoring_;
  std::uint64_t query_length_;
  std::vector<MeasuredFrame> frames_;
  FrameSeeder seeder_;
};

}  // namespace shardblast
