// The first cut: which of all ranks' candidates go on to be aligned.
#pragma once

#include "cluster/merger.hpp"
#include "search/shortlist.hpp"
#include "settings/settings.hpp"

namespace shardblast {

/// Then a query with masks is scanned twice, and each scan has its own cut. Masked, a strong hit may show too
/// little of its score; unmasked, hits to the masked letters alone may crowd out the real ones.
bool scans_twice(const Settings& settings);

/// How many of the surest candidates a query keeps.
std::size_t first_cut_size(const Settings& settings);
/// How many hits. Culling compares subjects with each other, so the cut to -max_target_seqs must wait for it.
std::size_t hits_before_culling(const Settings& settings);

/// On all ranks together. Returns the candidates that this rank is to align, for the queries that no rank has
/// given up. They are those of its own shard, whose letters it has. One that both scans kept has both
/// payloads, end to end; one that only the unmasked scan kept has the score 0.
CandidateLists first_cut(Shortlist& shortlist, World& world, Merger& merger);

}  // namespace shardblast
