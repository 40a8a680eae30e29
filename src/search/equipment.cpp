#include "search/equipment.hpp"

#include "cluster/affinity.hpp"
#include "cluster/together.hpp"
#include "search/devices.hpp"

namespace shardblast {

namespace {

/// Also opens its chunks, for as long as the GPU is still starting.
std::vector<Piece> plan_own_shard(World& world, const World& group, const Database& database,
                                  const GpuOpening& gpu) {
  std::vector<Piece> pieces;
  together(world, [&] {
    pieces =
        plan_shard(database, static_cast<std::size_t>(group.rank()), static_cast<std::size_t>(group.size()));
    const Index& index = database.index();
    for (const Piece& piece : pieces) {
      const std::size_t last = index.chunk_of_letter(piece.first_letter + piece.letters - 1);
      for (std::size_t chunk = index.chunk_of_letter(piece.first_letter); chunk <= last && !gpu.is_done();
           ++chunk)
        database.prepare(chunk);
    }
  });
  return pieces;
}

}  // namespace

Equipment::Equipment(World& ranks, const Database& database, const RunOptions& options, GpuOpening& gpu)
    : world(ranks),
      groups(ranks, options.query_groups),
      pieces(plan_own_shard(ranks, groups.group(), database, gpu)),
      placement(place_ranks(ranks, options, gpu)),
      threads(placement.threads) {
  World& group = groups.group();
  const auto open_shard = [&] {
    memory = plan_memory(database, pieces, memory_budget(placement, options));
    shard = std::make_unique<Shard>(database, memory, options.stage_dir);
    auto prepared = start_task(true, [&] { shard->prepare(); });
    backend = open_backend(placement, options, memory);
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
