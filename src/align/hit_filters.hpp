// BLAST+'s options that limit which HSPs are reported.
#pragma once

#include <cstdint>
#include <vector>

#include "shardblast/options.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

/// -perc_identity, then -max_hsps, then -qcov_hsp_perc, on one subject's HSPs.
void filter_hsps(std::vector<Hsp>& hsps, std::uint64_t query_length, const SearchOptions& options);

/// -culling_limit: drops each HSP that `limit` others dominate, and the hits that are left without any.
void cull(std::vector<Hit>& hits, std::uint32_t limit);

}  // namespace shardblast
