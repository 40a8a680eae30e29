#pragma once

#include <deque>
#include <future>
#include <mutex>
#include <optional>

#include "cluster/query_groups.hpp"
#include "search/engine.hpp"
#include "search/pipeline.hpp"

namespace shardblast {

/// Takes batches through scan, alignment and delivery. On a GPU, a batch is aligned while the next is
/// scanned.
class BatchLoop {
 public:
  struct Pace {
    BatchLimits limits;
    /// Scanned batches whose alignment may be unfinished; the same on every rank.
    std::size_t batches_in_flight;
  };

  BatchLoop(World& world, QueryGroups& groups, const SearchJob& job, const Engine& engine, Rank rank,
            const Pace& pace);

  /// Only rank 0 has a reader.
  void run(std::optional<QueryReader>& reader, RunRecord& run);

 private:
  struct AlignedBatch {
    BatchHits hits;
    double seconds;
  };
  struct PendingBatch {
    std::shared_ptr<const QueryBatch> queries;
    std::future<AlignedBatch> aligning;
    std::optional<AlignedBatch> aligned;
  };
  /// How far rank 0 has read.
  struct Mark {
    std::optional<double> share;
    std::uint64_t letters = 0;
  };

  QueryBatch read_round(QueryReader& reader);
  void mention_fast_task(const QueryReader& reader);
  void after_slab(double share_of_shard);
  void start_aligning(const std::shared_ptr<const QueryBatch>& batch, std::function<BatchHits()> align);
  void finish_oldest();

  World& world_;
  QueryGroups& groups_;
  const SearchJob& job_;
  const Engine& engine_;
  Rank rank_;
  Pace pace_;
  Mark before_round_;
  Mark after_round_;
  bool has_mentioned_fast_task_ = false;
  std::mutex aligning_;  ///< one batch at a time keeps to the rank's threads
  std::deque<PendingBatch> pending_;
};

}  // namespace shardblast
