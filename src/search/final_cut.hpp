// From each rank's alignments to the batch's results on rank 0.
#pragma once

#include <vector>

#include "search/engine.hpp"

namespace shardblast {

/// Where later steps reorder or drop hits, the first cut is wide, and the same for every k up to 500.
std::size_t wide_cut(std::size_t k);

/// Culling compares subjects with each other, so the cut to k must wait for it.
std::size_t hits_before_culling(const Settings& settings);

/// Sorts, and cuts to `k`.
void keep_best_hits(std::vector<Hit>& hits, std::size_t k);

/// Drops the hits that cannot be reported, and gives the rest their titles and their places in the whole
/// query.
void finish_hits(BatchHits& hits, const QueryBatch& batch, const Settings& settings,
                 const Database& database);

/// On all ranks together. Rank 0 gets the results, and the others none.
std::vector<QueryResult> merge_results(BatchHits hits, const QueryBatch& batch, const Settings& settings,
                                       const Rank& rank);

}  // namespace shardblast
