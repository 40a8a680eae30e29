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

  /// Moves on to the next first alignment that no result hides. It has a job if it needs a matrix of its own.
  std::optional<MatrixJob> advance();
  void take(const AdjustedMatrix& matrix);
  /// Nothing once the round is over.
  [[nodiscard]] std::optional<AnchorJob> extension_job() const;
  void take(Alignment local);

 private:
  /// What the alignments of one section share.
  struct Shared {
    Shared(const Section& section, SubjectFrames& subject);
    [[nodiscard]] Alignment local(const Alignment& alignment) const;

    SectionLetters letters;
    std::vector<Letter> masked;  ///< the subject
    bool has_masks = false;
    std::optional<bool> is_identical;  ///< the best alignment, once that matters
    bool was_dense = false;
    int matrices = 0;
  };

  /// Null at the end.
  const FramedAlignment* next_first();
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
  const FramedAlignment* first_ = nullptr;
  Letters subject_;  ///< as that one sees it
  AdjustedMatrix matrix_;
};

}  // namespace shardblast
