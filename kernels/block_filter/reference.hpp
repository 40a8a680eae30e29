#pragma once

#include "kernels/block_filter/contract.hpp"

namespace shardblast::kernels::reference {

/// The largest H over all pairs of windows.
int filter_score(const Profile& query, Letters subject);

}  // namespace shardblast::kernels::reference
