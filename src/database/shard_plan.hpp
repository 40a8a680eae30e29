#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "database/index.hpp"

namespace shardblast {

/// The chunks of one of `shards` shards, in database order. Shards are balanced by letters, and neighbouring
/// chunks go to different shards, which spreads a family of hits over the ranks.
std::vector<std::size_t> plan_shard(std::span<const Chunk> chunks, std::size_t shard, std::size_t shards);

}  // namespace shardblast
