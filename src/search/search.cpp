#include "search/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <future>
#include <mutex>
#include <utility>

#include "cluster/together.hpp"
#include "kernels/common/stopwatch.hpp"
#include "search/align.hpp"
#include "search/final_cut.hpp"
#include "search/first_cut.hpp"
#include "search/outbox.hpp"
#include "support/threads.hpp"

namespace shardblast {
namespace {

/// Ends a search that is cancelled.
struct Cancelled {};

class Search {
 public:
  Search(Equipment& equipment, const SearchJob& job, RankRecord& record, RunRecord& run)
      : with_(equipment),
        job_(job),
        record_(record),
        run_(run),
        group_(equipment.groups.group()),
        // Several, so that one batch that is rich in hits does not idle the GPU.
        batches_behind_(job.batching.overlaps ? 3 : 0),
        room_{std::min(equipment.memory.hit_bytes / (batches_behind_ + 2), kMostHitBytes) /
                  equipment.groups.count(),
              equipment.memory.one_query_bytes},
        feed_(equipment.world, equipment.groups, job.reader, job.engine, job.batching,
              equipment.memory.resident, job.notify),
        outbox_(equipment.world, job, record) {
    room_.for_hits = group_.least(room_.for_hits);
    // Rank 0 holds the text of all groups, and a second copy on its way.
    if (job.format && equipment.world.size() > 1)
      room_.for_text = equipment.world.least(equipment.memory.text_bytes / 2 / equipment.groups.count());
  }
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() { ending_.request_stop(); }

  /// Scan, cut, align, cut, write. Where they can, the last three run beside the scans of later batches.
  void run() {
    while (Batch* batch = next_batch()) {
      scan_and_cut(*batch);
      start_aligning(*batch);
      const bool is_awaited = batch->is_awaited;
      while (batches_.size() > (is_awaited ? 0 : batches_behind_)) cut_and_write_oldest();
      if (is_awaited) outbox_.finish();
    }
    while (!batches_.empty()) cut_and_write_oldest();
    outbox_.finish();
  }

 private:
  /// Writing starts after this many at the latest.
  static constexpr std::uint64_t kMostHitBytes = 128 << 20;

  Batch* next_batch() {
    local_step([&] { poll(); });
    const Stopwatch watch;
    std::unique_ptr<Batch> batch =
        feed_.next(job_.control.should_stop() || job_.control.cancel.stop_requested(), run_);
    record_.seconds.read_queries += watch.seconds();
    if (!batch) return nullptr;
    if (!job_.settings.profile && job_.engine.wants_fast_task(feed_.expected_letters()) &&
        !std::exchange(has_mentioned_fast_task_, true)) {
      job_.notify(fmt::format(
          "with this many queries, -task {}-fast is many times faster, and misses some distant hits",
          job_.settings.traits().name));
    }
    return batches_.emplace_back(std::move(batch)).get();
  }

  void scan_and_cut(Batch& batch) {
    if (batch.queries.empty()) return;
    Shortlist shortlist(batch.prepared_queries,
                        {.k = first_cut_size(job_.settings),
                         .scans_twice = scans_twice(job_.settings),
                         .is_alone = group_.size() == 1,
                         .room = with_.memory.candidate_bytes / (batches_behind_ + 1),
                         .room_for_one_query = room_.for_one_query},
                        [&](std::size_t query, auto parts) { return batch.prepared->join(query, parts); });
    const auto after_slab = [&](double share_of_shard) {
      shortlist.make_room();
      poll();
      show_progress(batch, share_of_shard);
    };
    local_step([&] {
      batch.prepared->scan(
          {*with_.backend, *with_.shard, with_.memory, record_, after_slab, [this] { poll(); }}, shortlist);
    });

    const Stopwatch watch;
    batch.lists = first_cut(shortlist, group_, *with_.merger);
    if (job_.engine.scan_gives_hits()) batch.aligned = batch.lists.size();
    record_.seconds.first_merge += watch.seconds();
    for (const auto& list : batch.lists) record_.survivors.first_merge += list.size();
    feed_.note_scan(batch);
  }

  void start_aligning(Batch& batch) {
    if (batch.aligned == batch.lists.size()) return;
    batch.task = start_task(job_.batching.overlaps, [this, &batch] {
      // On a GPU the threads mostly wait, and a batch can wait long for its longest pair.
      std::unique_lock lock(aligning_, std::defer_lock);
      if (!with_.backend->aligns_in_bulk() || with_.placement.threads == 1) lock.lock();
      const Stopwatch watch;
      align(batch, job_.settings, room_, *with_.backend, ending_.get_token());
      batch.align_seconds += watch.seconds();
    });
  }

  /// On the group's ranks together: the results of the batch's next queries.
  FinalHits take_results(Batch& batch) {
    if (batch.written == batch.lists.size()) scan_rest(batch);
    local_step([&] {
      finish_task(batch.task);
      poll();
    });
    record_.seconds.align += std::exchange(batch.align_seconds, 0);
    const Stopwatch watch;
    auto results = final_cut(batch, job_.settings, room_, group_, *with_.merger, record_.survivors);
    record_.seconds.second_merge += watch.seconds();
    start_aligning(batch);
    return results;
  }

  /// Goes on with the queries that the batch's scan gave up.
  void scan_rest(Batch& batch) {
    batch.prepared.reset();
    batch.queries.erase(batch.queries.begin(), batch.queries.begin() + std::ssize(batch.lists));
    batch.lists.clear();
    batch.aligned = batch.cut = batch.written = 0;
    batch.before = batch.after;
    batch.prepare(job_.engine, feed_.count_fitting(batch.queries));
    scan_and_cut(batch);
    start_aligning(batch);
  }

  /// A group's results wait until the groups before it have sent all of theirs.
  void cut_and_write_oldest() {
    Batch& batch = *batches_.front();
    std::optional<FinalHits> waiting;
    for (std::size_t unfinished = 0; unfinished < with_.groups.count();) {
      if (!waiting && !batch.is_written()) waiting = take_results(batch);
      unfinished = with_.world.least(batch.is_written() ? with_.groups.count() : with_.groups.number());
      FinalHits sent;
      if (waiting && with_.groups.number() <= unfinished) sent = std::exchange(waiting, std::nullopt).value();
      outbox_.send(std::move(sent));
    }
    batches_.pop_front();
    if (batches_.empty()) outbox_.flush();
  }

  void local_step(const std::function<void()>& step) {
    job_.batching.fails_together ? together(with_.world, step) : step();
  }

  /// A scan can take minutes, and a failure should not wait for it.
  void poll() {
    if (ending_.stop_requested()) throw Cancelled();  // NOLINT(bugprone-std-exception-baseclass)
    for (const auto& batch : batches_) check_task(batch->task);
    outbox_.poll();
    if (with_.world.is_root()) with_.world.check_for_alarm();
  }

  void show_progress(const Batch& batch, double share_of_shard) const {
    if (!with_.world.is_root()) return;
    std::optional<double> done = batch.after.share;
    if (done) done = std::lerp(batch.before.share.value_or(0), *done, share_of_shard);
    const auto letters = static_cast<double>(batch.after.letters - batch.before.letters);
    job_.control.on_progress(
        {done, batch.before.letters + static_cast<std::uint64_t>(share_of_shard * letters)});
  }

  Equipment& with_;
  const SearchJob& job_;
  RankRecord& record_;
  RunRecord& run_;
  World& group_;
  std::size_t batches_behind_;  ///< the one that is scanned, and not yet written
  AlignRoom room_;
  bool has_mentioned_fast_task_ = false;
  std::stop_source ending_;
  /// Several ranks can stop only between batches, where they agree on it.
  std::stop_callback<std::function<void()>> on_cancel_{
      with_.world.size() == 1 ? job_.control.cancel : std::stop_token(), [this] { ending_.request_stop(); }};
  std::mutex aligning_;  ///< one batch at a time keeps to the rank's threads
  BatchFeed feed_;
  std::deque<std::unique_ptr<Batch>> batches_;
  Outbox outbox_;
};

}  // namespace

RunRecord run_search(Equipment& equipment, const SearchJob& job, RankRecord& record) {
  RunRecord run;
  Search search(equipment, job, record, run);
  try {
    search.run();
    // A rank that closed its NCCL communicator now could cut off a peer that is still in the last sum.
    together(equipment.world, [] {});
  } catch (const Cancelled&) {
    run.stopped = true;
  } catch (...) {
    job.control.on_failure();
    throw;
  }
  if (job.reader != nullptr && !run.stopped) run.queries_in_file = job.reader->queries_read();
  return run;
}

}  // namespace shardblast
