// The final cut: from each rank's hits to those that are reported.
#pragma once

#include <vector>

#include "cluster/merger.hpp"
#include "search/align.hpp"

namespace shardblast {

/// A query and its hits, best first and still packed. Positions and frames count within -query_loc.
struct QueryHits {
  Query query;
  std::vector<Candidate> hits;
};

struct FinalHits {
  std::vector<QueryHits> queries;  ///< consecutive ones
  bool fit_as_text = false;        ///< if not, the first rank has them all
};

/// On all ranks together. Takes from the batch its next queries: one at least, and as many as all ranks have
/// aligned and there is room for. Each rank gets a run of them, in the ranks' order.
FinalHits final_cut(Batch& batch, const Settings& settings, const AlignRoom& room, World& world,
                    Merger& merger, StepCounts& survivors);

}  // namespace shardblast
