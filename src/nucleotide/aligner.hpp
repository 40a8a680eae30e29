// From the seeds of a nucleotide query in one subject to its HSPs.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "nucleotide/long_extension.hpp"
#include "scoring/nucleotide_statistics.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

/// All that a nucleotide search's options settle about scores. Those here are raw scores times `scale`, which
/// is 2 where a gap costs a whole number and a half.
struct NucleotideScoring {
  NucleotideStatistics statistics;
  int scale;
  ScoreMatrix matrix;
  GapCosts gaps;
  bool gapped;
  bool breaks_ties_greedily;  ///< see LongPairing
  std::int32_t gapless_drop;  ///< the most that any query has
  std::int32_t first_drop;
  std::int32_t final_drop;
  std::int32_t trigger;
  std::int64_t separation;  ///< see AlignmentSet
  std::uint32_t word_length;
  bool word_is_exact;  ///< not a template
  double evalue;
  bool aligned_rows;
};

struct QueryStrand {
  std::vector<Letter> real;
  std::vector<Letter> hard_masked;  ///< empty if that would equal `real`
};

struct NucleotideQuery {
  std::array<QueryStrand, 2> strands;  ///< plus, then its reverse complement
  double cells = 0;
  std::int32_t cutoff = 0;  ///< the lowest scaled score that reaches the E-value
  std::int32_t gapless_drop = 0;
};

/// `seeds` holds each strand's word starts, by diagonal and then position. Returns HSPs best first.
std::vector<Hsp> align_nucleotides(const NucleotideScoring& scoring, const NucleotideQuery& query,
                                   SubjectWindow& subject, const std::array<std::vector<Point>, 2>& seeds);

}  // namespace shardblast
