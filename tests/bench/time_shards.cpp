// Usage: time_shards QUERIES PROTEIN_DATABASE SHARDS
// Scans each of the shards that so many ranks would own, alone on this machine's device, with default options
// and all queries in one batch. The slowest shard is what those ranks would wait for.
#include <fmt/format.h>

#include <exception>
#include <string>

#include "kernels/common/stopwatch.hpp"
#include "search/devices.hpp"
#include "search/engine.hpp"
#include "search/first_cut.hpp"

namespace shardblast {
namespace {

void time_shards(const std::filesystem::path& queries, const Database& database, std::size_t shards) {
  World alone;
  const Settings settings = resolve({});
  const RunOptions run;
  GpuOpening gpu(alone, run);
  const Placement placement = place_ranks(alone, run, gpu);
  const MemoryBudget budget = memory_budget(placement, run);
  const MemoryPlan without_shard = plan_memory(database, {}, budget);
  const auto backend = open_backend(placement, run, without_shard);
  const Selection whole(database.index());
  const Shard none(database, without_shard, std::nullopt);
  const auto engine = make_engine(settings, database, whole, none, without_shard);
  const QueryBatch batch = QueryReader({queries}, 0, settings).next(UINT64_MAX, UINT32_MAX);
  const auto prepared = engine->prepare(batch);

  fmt::print("# {}\nshard\tletters\tload\tfilter\tscore\tscan\n", backend->description());
  for (std::size_t turn = 0; turn <= shards; ++turn) {
    const std::size_t number = turn == 0 ? 0 : turn - 1;  // the first turn warms up
    const MemoryPlan memory = plan_memory(database, plan_shard(database, number, shards), budget);
    Shard shard(database, memory, std::nullopt);
    RankRecord record;
    const Stopwatch watch;
    Shortlist shortlist(batch.size(), {.k = first_cut_size(settings)}, {});
    prepared->scan({*backend, shard, memory, record}, shortlist);
    const StepSeconds& seconds = record.seconds;
    if (turn == 0) continue;
    fmt::print("{}\t{}\t{:.4f}\t{:.4f}\t{:.4f}\t{:.4f}\n", number, shard.letters(), seconds.load,
               seconds.filter, seconds.score, watch.seconds() - seconds.load);
  }
}

}  // namespace
}  // namespace shardblast

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::invalid_argument("usage: time_shards QUERIES PROTEIN_DATABASE SHARDS");
    shardblast::time_shards(argv[1], shardblast::Database(argv[2]), std::stoul(argv[3]));
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(error.what(), stderr));
    return 1;
  }
}
