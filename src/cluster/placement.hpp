// Which device and how many threads each rank gets.
#pragma once

#include <cstdint>
#include <optional>

#include "cluster/world.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

struct Placement {
  std::optional<int> gpu;
  std::uint32_t threads = 1;
  std::uint32_t ranks_on_host = 1;
  std::uint32_t ranks_on_gpu = 1;
  bool all_on_gpus = false;
  bool gpus_shared = false;
};

/// Also moves the calling thread, and so the threads and pinned memory that it makes, near its GPU.
Placement place_ranks(World& world, const RunOptions& options);

}  // namespace shardblast
