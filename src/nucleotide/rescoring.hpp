// What BLAST+ does to a traced alignment once it has the real letters at hand.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/dna/contract.hpp"
#include "nucleotide/shared_ends.hpp"

namespace shardblast {

/// The letters of an alignment's two sides, and up to kRescoringMargin more at each end.
class AlignedLetters {
 public:
  /// `edge` is where the alignment starts in its bases; the whole sequence has `before` and `after` more
  /// letters.
  struct Source {
    kernels::BaseRay span;
    std::uint64_t before;
    std::uint64_t after;
  };

  void load(const kernels::Segment& segment, const Source& query, const Source& subject);

  /// From a position of the strand or the record on.
  [[nodiscard]] Letters query(std::uint64_t from) const {
    return Letters(query_).subspan(from - query_begin_);
  }
  [[nodiscard]] Letters subject(std::uint64_t from) const {
    return Letters(subject_).subspan(from - subject_begin_);
  }
  [[nodiscard]] std::uint64_t pairs_before(const kernels::Segment& segment) const;

 private:
  std::vector<Letter> query_;
  std::vector<Letter> subject_;
  std::uint64_t query_begin_ = 0;
  std::uint64_t subject_begin_ = 0;
};

/// Keeps what lies beyond a better alignment with which it shares that end.
void cut_off(kernels::Traced& alignment, const kernels::Segment& winner, SharedEnd end);

/// Keeps the part that scores best, and with gaps, adds the matches beside it. A part under `cutoff` is
/// passed over.
void rescore(kernels::Traced& alignment, const AlignedLetters& letters, const kernels::DnaRules& rules,
             std::int32_t cutoff);

std::uint32_t count_identities(const kernels::Traced& alignment, const AlignedLetters& letters);

void write_rows(const kernels::Traced& alignment, const AlignedLetters& letters, std::string& query_row,
                std::string& subject_row);

}  // namespace shardblast
