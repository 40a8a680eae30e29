#include "search/equipment.hpp"

#include "cluster/affinity.hpp"
#include "cluster/together.hpp"
#include "search/devices.hpp"

namespace shardblast {

Equipment::Equipment(World& ranks, const Database& database, const RunOptions& options, GpuOpening& gpu)
    : world(ranks),
      groups(ranks, options.query_groups),
      placement(place_ranks(ranks, options, gpu)),
      threads(placement.threads) {
  World& group = groups.group();
  const auto open_shard = [&] {
    const std::vector<Piece> pieces =
        plan_shard(database, static_cast<std::size_t>(group.rank()), static_cast<std::size_t>(group.size()));
    memory = plan_memory(database, pieces, memory_budget(placement, options));
    shard = std::make_unique<Shard>(database, memory, options.stage_dir);
    auto prepared = start_task(true, [&] { shard->prepare(); });
    backend = open_backend(placement, options, memory.scratch_bytes);
    prepared.get();
  };
  together(world, [&] { run(open_shard); });
  merger = std::make_unique<Merger>(group, placement, options, world.is_root());
}

void Equipment::run(const std::function<void()>& work) {
  const ScopedAffinity near_gpu(placement.cores);
  threads.run(work);
}

}  // namespace shardblast
