#pragma once

#include <deque>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "search/batch.hpp"
#include "search/query_groups.hpp"

namespace shardblast {

/// The same on every rank.
struct Batching {
  BatchLimits limits;
  bool has_helpers = false;  ///< threads that read, prepare and write beside the scan
  bool overlaps = false;     ///< batches are also aligned beside it
  /// A rank whose scan or alignment fails waits for the others, and all throw a SharedError. For one group.
  bool fails_together = false;
};

/// Rank 0 reads the queries, and each group gets a share of what it takes in at once, as a batch.
class BatchFeed {
 public:
  /// Only rank 0 has a reader.
  BatchFeed(World& world, QueryGroups& groups, QuerySource* reader, const Engine& engine,
            const Batching& batching, bool shard_is_resident, const Notify& notify);

  /// On all ranks together. A prepared batch, which may be empty; none at the end, or if any rank is to stop.
  std::unique_ptr<Batch> next(bool should_stop, RunRecord& record);

  /// Tells how a scan fared, so that later batches fit in memory.
  void note_scan(const Batch& batch);
  /// How many of these queries are likely to fit; one at least.
  [[nodiscard]] std::size_t count_fitting(std::span<const Query> queries) const;
  /// On rank 0: an estimate for all the queries.
  [[nodiscard]] std::uint64_t expected_letters() const { return expected_letters_; }

 private:
  struct Intake {
    QueryBatch queries;
    ReadMark after;
    std::uint64_t bytes_left = 0;
    std::vector<std::string> warnings;
    bool is_awaited = false;
  };
  struct Shared {
    std::unique_ptr<Batch> batch;
    std::uint32_t queries_in_round;
  };

  void start_reading();
  void share_intake();

  World& world_;
  QueryGroups& groups_;
  QuerySource* reader_;
  const Engine& engine_;
  Batching batching_;
  bool shard_is_resident_;
  const Notify& notify_;
  std::size_t batches_ahead_ = 0;
  std::uint64_t fitting_letters_;
  std::uint64_t expected_letters_ = 0;
  ReadMark mark_;
  bool has_ended_ = false;
  std::deque<Shared> shared_;
  std::future<Intake> reading_;
};

}  // namespace shardblast
