#include "search/align.hpp"

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>

#include "search/first_cut.hpp"
#include "search/hsp_limits.hpp"

namespace shardblast {
namespace {

/// Of hits, in a thread's turn: enough to hide its overhead where queries have few.
constexpr std::uint64_t kLeastBytesAtOnce = 64 << 10;
constexpr std::uint64_t kMostBytesAtOnce = 8 << 20;

class BatchAligner {
 public:
  BatchAligner(Batch& batch, const Settings& settings, const AlignRoom& room, kernels::Backend& backend)
      : batch_(batch),
        settings_(settings),
        room_(room),
        backend_(backend),
        bytes_at_once_(std::clamp(room.for_hits / 16, kLeastBytesAtOnce, kMostBytesAtOnce)) {}

  /// Where each run of the queries that are left starts, and where the last ends.
  [[nodiscard]] std::vector<std::size_t> plan_runs() const {
    std::vector<std::size_t> bounds{batch_.aligned};
    const std::uint64_t least = least_run_bytes();
    std::uint64_t bytes = 0;
    for (std::size_t query = batch_.aligned; query < batch_.lists.size(); ++query) {
      for (const Candidate& candidate : batch_.lists[query]) bytes += expected_bytes(query, candidate);
      if (bytes < least && query + 1 < batch_.lists.size()) continue;
      bounds.push_back(query + 1);
      bytes = 0;
    }
    return bounds;
  }

  /// Returns the bytes of the hits.
  [[nodiscard]] std::uint64_t align_run(std::size_t first, std::size_t end) const {
    std::vector<AlignTask> tasks;
    std::uint64_t expected = 0;
    for (std::size_t query = first; query < end; ++query) {
      std::uint64_t held = 0;
      for (std::span<const Candidate> rest = batch_.lists[query]; !rest.empty();) {
        std::size_t count = 0;
        while (count < rest.size() && expected < bytes_at_once_)
          expected += expected_bytes(query, rest[count++]);
        tasks.push_back({query, rest.first(count)});
        if (expected >= bytes_at_once_) {
          finish(tasks);
          expected = 0;
          require_room_for_query(held += bytes_of(rest.first(count)), room_.for_one_query);
        }
        rest = rest.subspan(count);
      }
    }
    finish(tasks);
    std::uint64_t bytes = 0;
    for (std::vector<Candidate>& hits : std::span(batch_.lists).subspan(first, end - first)) {
      std::erase_if(hits, [](const Candidate& hit) { return hit.payload.empty(); });
      keep_best(hits, hits_before_culling(settings_));
      if (hits.size() < hits.capacity() / 4) hits.shrink_to_fit();
      bytes += bytes_of(hits);
    }
    return bytes;
  }

 private:
  /// Each thread's run waits for a GPU several times, however small it is.
  [[nodiscard]] std::uint64_t least_run_bytes() const {
    if (!backend_.aligns_in_bulk()) return kLeastBytesAtOnce;
    std::uint64_t bytes = 0;
    for (std::size_t query = batch_.aligned; query < batch_.lists.size(); ++query) {
      for (const Candidate& candidate : batch_.lists[query]) bytes += expected_bytes(query, candidate);
    }
    return std::max(kLeastBytesAtOnce,
                    std::min(bytes / tbb::this_task_arena::max_concurrency(), bytes_at_once_ / 2));
  }

  /// As a Hit. A payload grows with the HSPs to come.
  [[nodiscard]] std::uint64_t expected_bytes(std::size_t query, const Candidate& candidate) const {
    constexpr std::uint64_t kLongRow = 4096;
    const std::uint64_t row =
        settings_.aligned_rows ? std::min(batch_.queries[query].letters.size(), kLongRow) : 0;
    return sizeof(Hit) + sizeof(Hsp) + 4 * candidate.payload.size() + 2 * row;
  }

  /// Puts each hit in a candidate's place, and empties the other places.
  void finish(std::vector<AlignTask>& tasks) const {
    // On the host each query has a table of its words.
    const std::size_t at_once = backend_.aligns_in_bulk() ? tasks.size() : 1;
    for (std::size_t first = 0; first < tasks.size(); first += at_once)
      batch_.prepared->align(std::span(tasks).subspan(first, at_once), backend_);
    for (AlignTask& task : tasks) {
      std::vector<Candidate>& list = batch_.lists[task.query];
      auto place = list.begin() + (task.candidates.data() - list.data());
      task.hits.resize(task.candidates.size());
      for (Hit& hit : task.hits) {
        limit_hsps(hit.hsps, settings_);
        *place++ = hit.hsps.empty() ? Candidate() : to_candidate(hit);
      }
    }
    tasks.clear();
  }

  Batch& batch_;
  const Settings& settings_;
  AlignRoom room_;
  kernels::Backend& backend_;
  std::uint64_t bytes_at_once_;
};

}  // namespace

void align(Batch& batch, const Settings& settings, const AlignRoom& room, kernels::Backend& backend,
           const std::stop_token& stop) {
  const BatchAligner aligner(batch, settings, room, backend);
  const std::vector<std::size_t> bounds = aligner.plan_runs();
  std::atomic<std::uint64_t> held = 0;
  for (std::size_t query = batch.written; query < batch.aligned; ++query)
    held += bytes_of(batch.lists[query]);
  // Runs start in order, whichever task a thread takes. Between tasks a worker may turn to the scan's loops.
  std::atomic<std::size_t> started = 0;
  tbb::task_group tasks;
  for (std::size_t task = 1; task < bounds.size(); ++task) {
    tasks.run([&] {
      if (held > room.for_hits || stop.stop_requested()) return;
      const std::size_t run = started++;
      held += aligner.align_run(bounds[run], bounds[run + 1]);
    });
  }
  tasks.wait();
  batch.aligned = bounds[started];
}

}  // namespace shardblast
