// Smith-Waterman for reads, each of which has too few survivors to fill a warp.
#pragma once

#include "kernels/protein_scan/cuda/subject_order.hpp"
#include "kernels/spaced_filter/cuda/filter.hpp"

namespace shardblast::kernels::cuda {

inline constexpr std::uint32_t kLongestShortQuery = 224;

struct ShortCounters {
  unsigned long long results;
  unsigned long long cells;
};

/// Pointers are to device memory.
struct ShortScoreJob {
  OrderedSubjects subjects;
  JoinedRows queries;  ///< they share a matrix
  const QuerySpan* spans;
  const std::int32_t* lowest_scores;
  GapCosts gaps;
  const std::uint64_t* pairs;  ///< see pair_key(); fastest in the order of their subjects
  std::uint32_t count;
  ShortCounters* counters;  ///< they start at zero
  ScoredPair* results;
};

void score_short_queries(const ShortScoreJob& job, std::uint32_t longest_query, const Stream& stream);

}  // namespace shardblast::kernels::cuda
