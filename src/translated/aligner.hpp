// The final alignments of queries with their candidates, where either or both are DNA read as protein.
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
  const ProteinSubject* protein = nullptr;
  SubjectWindow::Read read_bases;  ///< if it is no protein; called from many threads
  std::vector<Region> regions;
  std::vector<Interval> masks;  ///< in its own letters; they start no hit
  /// Gets those in and around its regions that reach the E-value, best first, in the sequences' own
  /// coordinates. Neither the regions' order nor the other candidates matter.
  std::vector<Hsp> hsps;
};

struct TranslatedQuery {
  std::span<const QueryFrame> frames;
  std::uint64_t length = 0;  ///< in its own letters
  std::vector<TranslatedCandidate> candidates;
};

void align_translated(std::span<TranslatedQuery> queries, const TranslatedScoring& scoring,
                      kernels::Backend& backend);

}  // namespace shardblast
