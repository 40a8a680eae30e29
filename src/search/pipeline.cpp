#include "search/pipeline.hpp"

#include <tbb/global_control.h>

#include <deque>
#include <future>
#include <optional>

#include "cluster/together.hpp"
#include "database/shard_plan.hpp"
#include "kernels/stopwatch.hpp"
#include "search/devices.hpp"
#include "search/engine.hpp"
#include "search/results_merge.hpp"
#include "support/archive.hpp"

namespace shardblast {
namespace {

/// Scanned batches whose alignment may be unfinished. Two, so that one rich in hits does not idle the GPU.
constexpr std::size_t kBatchesInFlight = 2;

struct AlignedBatch {
  BatchHits hits;
  double seconds;
};

struct PendingBatch {
  std::shared_ptr<const QueryBatch> queries;
  std::future<AlignedBatch> aligned;
};

class Pipeline {
 public:
  Pipeline(const SearchJob& job, const Engine& engine, const Rank& rank, bool overlaps)
      : job_(job), engine_(engine), rank_(rank), overlaps_(overlaps) {}

  void run(std::optional<QueryReader>& reader, RunRecord& run) {
    BatchLimits limits = engine_.batch_limits(rank_.shard.letters());
    limits.letters = job_.run.batch_letters.value_or(limits.letters);
    while (true) {
      const Stopwatch watch;
      const auto batch = std::make_shared<const QueryBatch>(
          unpack<QueryBatch>(rank_.world.broadcast(pack(reader ? reader->next(limits) : QueryBatch()))));
      rank_.record.seconds.read_queries += watch.seconds();
      if (batch->empty()) break;
      ++run.batches;
      run.queries += batch->size();
      for (const Query& query : *batch) run.query_letters += query.letters.size();

      start_aligning(batch, engine_.scan(batch, rank_));
      if (pending_.size() > kBatchesInFlight) finish_oldest();
    }
    while (!pending_.empty()) finish_oldest();
  }

 private:
  void start_aligning(const std::shared_ptr<const QueryBatch>& batch, std::function<BatchHits()> align) {
    auto work = [this, batch, align = std::move(align)] {
      const std::scoped_lock lock(aligning_);
      const Stopwatch watch;
      BatchHits hits = align();
      finish_hits(hits, *batch, job_.options, job_.database);
      return AlignedBatch{std::move(hits), watch.seconds()};
    };
    pending_.push_back(
        {batch, std::async(overlaps_ ? std::launch::async : std::launch::deferred, std::move(work))});
  }

  void finish_oldest() {
    PendingBatch batch = std::move(pending_.front());
    pending_.pop_front();
    AlignedBatch aligned = batch.aligned.get();
    rank_.record.seconds.align += aligned.seconds;
    Stopwatch watch;
    const std::vector<QueryResult> results =
        merge_results(std::move(aligned.hits), *batch.queries, job_.options, rank_);
    rank_.record.seconds.second_merge += watch.lap();
    if (rank_.world.is_root()) job_.deliver(results);
    rank_.record.seconds.write += watch.lap();
  }

  const SearchJob& job_;
  const Engine& engine_;
  Rank rank_;
  bool overlaps_;
  std::mutex aligning_;  ///< one batch at a time keeps to the rank's threads
  std::deque<PendingBatch> pending_;
};

}  // namespace

RunRecord run_search(World& world, const SearchJob& job) {
  const Stopwatch watch;
  std::unique_ptr<Engine> engine;
  std::optional<QueryReader> reader;
  together(world, [&] {
    engine = make_engine(job.options, job.database);
    if (world.is_root()) reader.emplace(job.queries, job.options, job.run.notify);
  });

  const Placement placement = place_ranks(world, job.run);
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, placement.threads);
  const std::vector<std::size_t> chunks =
      plan_shard(job.database.index().chunks, static_cast<std::size_t>(world.rank()),
                 static_cast<std::size_t>(world.size()));
  std::unique_ptr<kernels::Backend> backend;
  Shard shard(job.database, chunks,
              kernels::kLargestSlabLetters / (job.database.index().molecule == Molecule::kProtein ? 1 : 2));
  together(world, [&] {
    auto prepared = std::async(std::launch::async, [&] { shard.prepare(); });
    backend = open_backend(placement, job.run);
    prepared.get();
  });
  Merger merger(world, placement, job.run);

  RankRecord record{.host = World::host(),
                    .device = backend->description(),
                    .threads = placement.threads,
                    .chunks = chunks.size(),
                    .letters = shard.letters(),
                    .seconds = {.start = watch.seconds()}};
  RunRecord run;
  Pipeline(job, *engine, {world, merger, *backend, shard, record}, placement.gpu.has_value())
      .run(reader, run);

  record.merge_bytes = merger.bytes_summed();
  run.merge = merger.transport();
  for (const std::string& message : world.gather(pack(record)))
    run.ranks.push_back(unpack<RankRecord>(message));
  return run;
}

}  // namespace shardblast
