// BLAST+'s options that limit which HSPs are reported.
#pragma once

#include <cstdint>
#include <vector>

#include "settings/settings.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

/// -perc_identity, -subject_besthit and then -max_hsps, on one subject's HSPs.
void limit_hsps(std::vector<Hsp>& hsps, const Settings& settings);

/// -qcov_hsp_perc. BLAST+ applies it after the cut to k, and pipelines that ask for one hit rely on that.
void limit_by_cover(std::vector<Hsp>& hsps, std::uint64_t query_length, const Settings& settings);

/// -culling_limit: drops each HSP that `limit` others dominate, and the hits that are left without any.
void cull(std::vector<Hit>& hits, std::uint32_t limit);

/// -best_hit_overhang: drops each HSP that lies about within one that is as significant, and scores more for
/// each letter; and the hits that are left without any.
void keep_best_hits(std::vector<Hit>& hits, const BestHitRule& rule, const ProgramTraits& program);

}  // namespace shardblast
