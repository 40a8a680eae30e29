// Whether the processes that a launcher started do one piece of work together.
#pragma once

#include "cli/flags/flags.hpp"
#include "cluster/world.hpp"

namespace shardblast::cli {

/// Whether the user has set SHARDBLAST_ALONE.
bool is_told_to_run_alone();

/// On all ranks together. Fails unless they were given the same work: only rank 0's would be done.
void require_same_work(World& world, Arguments words);

}  // namespace shardblast::cli
