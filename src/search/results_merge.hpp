// From each rank's alignments to the batch's results on rank 0.
#pragma once

#include <vector>

#include "search/engine.hpp"

namespace shardblast {

/// Applies the options that look at one subject at a time, and reads the titles of the hits that may be
/// reported.
void finish_hits(BatchHits& hits, const QueryBatch& batch, const SearchOptions& options,
                 const Database& database);

/// On all ranks together. Rank 0 gets the results, and the others none.
std::vector<QueryResult> merge_results(BatchHits hits, const QueryBatch& batch, const SearchOptions& options,
                                       const Rank& rank);

}  // namespace shardblast
