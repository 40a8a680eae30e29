#pragma once

#include <memory>
#include <optional>

#include "cluster/merger.hpp"
#include "cluster/placement.hpp"
#include "search/query_groups.hpp"
#include "shard/shard.hpp"
#include "support/threads.hpp"

namespace shardblast {

/// What a rank keeps from search to search.
struct Equipment {
  /// On all ranks together. The arguments but `gpu` must outlive it.
  Equipment(World& ranks, const Database& database, const RunOptions& options, GpuOpening& gpu);

  /// With this rank's threads, near its GPU.
  void run(const std::function<void()>& work);

  World& world;
  QueryGroups groups;
  std::vector<Piece> pieces;
  Placement placement;
  Threads threads;
  MemoryPlan memory;
  std::unique_ptr<kernels::Backend> backend;
  std::unique_ptr<Shard> shard;  ///< after the back end, whose memory it uses
  std::unique_ptr<Merger> merger;
};

}  // namespace shardblast
