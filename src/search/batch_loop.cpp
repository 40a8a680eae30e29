#include "search/batch_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "kernels/common/stopwatch.hpp"
#include "search/final_cut.hpp"

namespace shardblast {

BatchLoop::BatchLoop(World& world, QueryGroups& groups, const SearchJob& job, const Engine& engine, Rank rank,
                     const Pace& pace)
    : world_(world), groups_(groups), job_(job), engine_(engine), rank_(std::move(rank)), pace_(pace) {
  rank_.after_slab = [this](double share) { after_slab(share); };
}

void BatchLoop::run(std::optional<QueryReader>& reader, RunRecord& run) {
  if (reader) after_round_.share = reader->share_read();
  while (true) {
    const Stopwatch watch;
    QueryBatch round = reader ? read_round(*reader) : QueryBatch();
    std::array<std::uint32_t, 2> votes{static_cast<std::uint32_t>(round.size()),
                                       job_.should_stop() ? 1U : 0U};
    world_.sum(votes);
    const auto [queries, stops] = votes;
    run.stopped = queries > 0 && stops > 0;
    if (queries == 0 || run.stopped) break;
    ++run.batches;
    run.queries += queries;
    run.query_letters = after_round_.letters;
    const auto batch = std::make_shared<const QueryBatch>(groups_.share_out(std::move(round)));
    rank_.record.seconds.read_queries += watch.seconds();

    start_aligning(batch, batch->empty() ? [] { return BatchHits(); } : engine_.scan(batch, rank_));
    if (pending_.size() > pace_.batches_in_flight) finish_oldest();
  }
  while (!pending_.empty()) finish_oldest();
  if (reader) run.queries_in_file = reader->queries_read();
}

/// A batch for each group.
QueryBatch BatchLoop::read_round(QueryReader& reader) {
  const std::uint64_t groups = groups_.count();
  const std::uint64_t letters =
      pace_.limits.next_letters(after_round_.letters / groups,
                                reader.bytes_left().value_or(UINT64_MAX) / groups, rank_.memory.resident);
  QueryBatch round = reader.next(groups * letters, groups * pace_.limits.queries);
  before_round_ = after_round_;
  after_round_.share = reader.share_read();
  for (const Query& query : round) after_round_.letters += query.letters.size();
  mention_fast_task(reader);
  return round;
}

void BatchLoop::mention_fast_task(const QueryReader& reader) {
  if (has_mentioned_fast_task_ ||
      !engine_.wants_fast_task(after_round_.letters + reader.bytes_left().value_or(0)))
    return;
  has_mentioned_fast_task_ = true;
  job_.run.notify(
      fmt::format("with this many queries, -task {}-fast is many times faster, and misses some distant hits",
                  job_.settings.traits().name));
}

/// A scan can take minutes: meanwhile, show progress and notice failures.
void BatchLoop::after_slab(double share_of_shard) {
  for (PendingBatch& batch : pending_) {
    if (!batch.aligned && batch.aligning.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      batch.aligned = batch.aligning.get();
  }
  if (!world_.is_root()) return;
  world_.check_for_alarm();
  std::optional<double> done = after_round_.share;
  if (done) done = std::lerp(before_round_.share.value_or(0), *done, share_of_shard);
  job_.show_progress(
      done, before_round_.letters +
                static_cast<std::uint64_t>(
                    share_of_shard * static_cast<double>(after_round_.letters - before_round_.letters)));
}

void BatchLoop::start_aligning(const std::shared_ptr<const QueryBatch>& batch,
                               std::function<BatchHits()> align) {
  auto work = [this, batch, align = std::move(align)] {
    const std::scoped_lock lock(aligning_);
    const Stopwatch watch;
    BatchHits hits = align();
    finish_hits(hits, *batch, job_.settings, job_.database);
    return AlignedBatch{std::move(hits), watch.seconds()};
  };
  pending_.push_back(
      {batch,
       std::async(pace_.batches_in_flight > 0 ? std::launch::async : std::launch::deferred, std::move(work)),
       {}});
}

void BatchLoop::finish_oldest() {
  PendingBatch batch = std::move(pending_.front());
  pending_.pop_front();
  AlignedBatch aligned = batch.aligned ? std::move(*batch.aligned) : batch.aligning.get();
  rank_.record.seconds.align += aligned.seconds;
  Stopwatch watch;
  const std::vector<QueryResult> results =
      groups_.collect(merge_results(std::move(aligned.hits), *batch.queries, job_.settings, rank_));
  rank_.record.seconds.second_merge += watch.lap();
  if (world_.is_root()) job_.deliver(results);
  rank_.record.seconds.write += watch.lap();
}

}  // namespace shardblast
