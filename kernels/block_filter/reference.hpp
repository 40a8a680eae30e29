#pragma once

#include <vector>

#include "kernels/block_filter/contract.hpp"

namespace shardblast::kernels::reference {

/// For one pair of windows, the largest H in each of the band filter's stripes.
std::vector<int> stripe_scores(const Profile& window, Letters subject);

/// The largest H over all pairs of windows.
int filter_score(const Profile& query, Letters subject);

}  // namespace shardblast::kernels::reference
