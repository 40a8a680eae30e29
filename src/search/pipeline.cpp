#include "search/pipeline.hpp"

#include <tbb/global_control.h>

#include <algorithm>
#include <fstream>

#include "cluster/affinity.hpp"
#include "cluster/message.hpp"
#include "cluster/together.hpp"
#include "kernels/common/stopwatch.hpp"
#include "search/batch_loop.hpp"
#include "search/devices.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

/// What a rank holds for the length of a search. The shard goes before the back end whose memory it uses.
struct Equipment {
  MemoryPlan memory;
  std::unique_ptr<kernels::Backend> backend;
  std::optional<Shard> shard;
};

void equip(Equipment& equipment, const SearchJob& job, const Engine& engine, const World& group,
           const Placement& placement) {
  const std::vector<Piece> pieces = plan_shard(job.database, static_cast<std::size_t>(group.rank()),
                                               static_cast<std::size_t>(group.size()));
  equipment.memory = plan_memory(job.database, pieces, memory_budget(placement, job.run), engine.needs());
  Shard& shard = equipment.shard.emplace(job.database, equipment.memory, job.run.stage_dir);
  auto prepared = std::async(std::launch::async, [&] { shard.prepare(); });
  equipment.backend = open_backend(placement, job.run, equipment.memory.scratch_bytes);
  prepared.get();
}

/// Hosts may have copies of their own, or makedb may have run while the ranks started.
void require_one_database(World& world, const Database& database) {
  const std::string own = std::to_string(database.index().checksum());
  const std::string first = world.broadcast(own);
  together(world, [&] {
    if (own != first)
      fail(Fault::kDatabase, "{} is not the database that rank 0 has; their checksums differ",
           database.files().front().string());
  });
}

/// The limits that suit every rank.
BatchLimits agree_on_limits(World& world, const SearchJob& job, const Engine& engine,
                            const Equipment& equipment, const Placement& placement) {
  const MemoryPlan& memory = equipment.memory;
  BatchLimits own =
      engine.batch_limits({equipment.shard.value().letters(), placement.gpu.has_value(), placement.threads});
  own.most_letters = std::min(job.run.batch_letters.value_or(own.most_letters), memory.batch_letters);
  own.least_letters = std::min(job.run.batch_letters.value_or(own.least_letters), own.most_letters);
  own.queries = std::max<std::uint64_t>(
      1,
      memory.batch_hits / std::min<std::uint64_t>(engine.hits_per_query(), job.database.index().records()));
  own.longest_query = memory.longest_query;
  for (const std::string& message : world.all_gather(pack(own))) {
    const auto other = unpack<BatchLimits>(message);
    own = {std::min(own.least_letters, other.least_letters), std::min(own.most_letters, other.most_letters),
           std::min(own.queries, other.queries), std::min(own.longest_query, other.longest_query)};
  }
  return own;
}

/// Not getrusage(), whose peak includes that of the program that started this one.
std::uint64_t peak_host_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (std::uint64_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
  }
  return 0;
}

}  // namespace

RunRecord run_search(World& world, const SearchJob& job) {
  const Stopwatch watch;
  require_one_database(world, job.database);
  std::unique_ptr<Engine> engine;
  std::optional<QueryReader> reader;
  together(world, [&] {
    if (job.run.query_groups == 0 || job.run.query_groups > static_cast<std::uint32_t>(world.size())) {
      fail(Fault::kInput, "-query_groups {} needs as many ranks at least, and there are {}",
           job.run.query_groups, world.size());
    }
    engine = make_engine(job.settings, job.database);
    if (world.is_root()) reader.emplace(job.queries, job.settings, job.run.notify);
  });
  QueryGroups groups(world, job.run.query_groups);
  const Placement placement = place_ranks(world, job.run, job.gpu);
  const ScopedAffinity near_gpu(placement.cores);
  if (world.is_root() && !placement.remark.empty()) job.remark(placement.remark);
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, placement.threads);
  Equipment equipment;
  together(world, [&] { equip(equipment, job, *engine, groups.group(), placement); });
  Shard& shard = equipment.shard.value();
  // Two batches in flight, so that one rich in hits does not idle the GPU.
  const BatchLoop::Pace pace{agree_on_limits(world, job, *engine, equipment, placement),
                             placement.all_on_gpus ? 2U : 0U};
  if (reader) reader->limit_length(pace.limits.longest_query);

  RankRecord record{.host = World::host(),
                    .device = equipment.backend->description(),
                    .threads = placement.threads,
                    .slabs = shard.slabs(),
                    .resident = equipment.memory.resident,
                    .letters = shard.letters()};
  RunRecord run;
  std::optional<Merger> merger;
  std::optional<BatchLoop> loop;
  try {
    merger.emplace(groups.group(), placement, job.run, world.is_root());
    if (!merger->remark().empty()) job.remark(merger->remark());
    record.seconds.start = watch.seconds();
    loop.emplace(world, groups, job, *engine,
                 Rank{groups.group(), *merger, *equipment.backend, shard, equipment.memory, record}, pace)
        .run(reader, run);
    // A rank that closed its NCCL communicator now could cut off a peer that is still in the last sum.
    together(world, [] {});
  } catch (...) {
    job.on_failure();
    throw;
  }

  record.merge_bytes = merger->bytes_summed();
  record.sent_bytes = world.bytes_sent();
  record.loaded_bytes = shard.bytes_loaded();
  record.peak_host_bytes = peak_host_bytes();
  record.peak_gpu_bytes = equipment.backend->peak_device_bytes();
  run.merge = merger->transport();
  for (const std::string& message : world.gather(pack(record)))
    run.ranks.push_back(unpack<RankRecord>(message));
  return run;
}

}  // namespace shardblast
