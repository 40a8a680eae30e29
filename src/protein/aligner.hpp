// The final alignments of protein queries with their candidates.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "protein/forward.hpp"
#include "protein/framed_alignment.hpp"
#include "protein/scoring.hpp"
#include "protein/subjects.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

struct ProteinQuery {
  /// The letters must outlive it.
  ProteinQuery(const ProteinScoring& scoring, const QueryFrame& letters);

  std::unique_ptr<const ProfileScaling> scaling;
  std::unique_ptr<const ForwardModel> forward;
  MeasuredFrame frame;
  kernels::QueryWords words;
};

struct ProteinPair {
  const ProteinQuery* query;
  const ProteinSubject* subject;
  /// Its Smith-Waterman score with the masked query, or 0 to follow the words alone.
  /// With a profile and a subject that has rare letters, it may be too high.
  std::int32_t best_score;
  /// Gets those that reach the E-value, best first.
  std::vector<Hsp>* hsps;
};

void align_proteins(std::span<const ProteinPair> pairs, const ProteinScoring& scoring,
                    kernels::ProteinJobs& jobs);

}  // namespace shardblast
