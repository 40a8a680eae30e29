// A pair's way through the final round with composition statistics. Scores are in 1/32 units.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "protein/rounds.hpp"
#include "protein/sections.hpp"
#include "protein/waves.hpp"

namespace shardblast {

class AdjustedRound {
 public:
  AdjustedRound(StrandPair& pair, const ProteinScoring& scoring);

  /// See run_in_waves().
  bool ask(ProteinJobs& jobs, std::size_t most);
  void take(ProteinJobs& jobs);

 private:
  /// What the alignments of one section share.
  struct Shared {
    Shared(const Section& section, SubjectFrames& subject);
    [[nodiscard]] Alignment local(const Alignment& alignment) const;

    SectionLetters letters;
    std::unique_ptr<const SegMasked> of_translation;
    const SegMasked* masked;           ///< the subject
    std::optional<bool> is_identical;  ///< the best alignment, once that matters
    bool was_dense = false;
    int matrices = 0;
  };

  /// Null at the end.
  const FramedAlignment* next_first();
  /// Moves on to the first alignment that is due, and settles its subject and its matrix. False at the end.
  bool find_next();
  /// For `first_`. False if either side has no residues to count.
  bool adjust_scores();
  [[nodiscard]] bool is_dense(const FramedAlignment& first) const;
  [[nodiscard]] bool keeps_matrix(const FramedAlignment& first, bool dense) const;
  [[nodiscard]] kernels::AnchorJob job_for(const FramedAlignment& first) const;
  void accept(const kernels::BothSides& sides);
  void close_before(std::uint64_t place);
  [[nodiscard]] bool is_hidden(const FramedAlignment& first) const;
  [[nodiscard]] bool is_repeat(const FramedAlignment& found) const;

  StrandPair& pair_;
  const ProteinScoring& scoring_;
  std::vector<Section> sections_;
  std::size_t section_ = 0;
  std::size_t next_ = 0;   ///< in that section
  FramedAlignments near_;  ///< results that later sections may still meet
  std::optional<Shared> shared_;
  const FramedAlignment* first_ = nullptr;  ///< the one that is due
  bool is_unmasked_ = false;                ///< the subject, as that one sees it
  std::optional<kernels::PairMatrix> matrix_;
  std::optional<kernels::ScaledProfile> scaled_profile_;  ///< in its place
  std::vector<Asked> asked_;
};

}  // namespace shardblast
