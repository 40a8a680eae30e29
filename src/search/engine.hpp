// What differs between the search programs. The pipeline around it is the same for all.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cluster/merger.hpp"
#include "report/run_record.hpp"
#include "search/program.hpp"
#include "search/query_batch.hpp"
#include "search/shard.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

/// For each query of a batch, the hits that this rank has aligned.
using BatchHits = std::vector<std::vector<Hit>>;

/// What a rank works with.
struct Rank {
  World& world;
  Merger& merger;
  kernels::Backend& backend;
  Shard& shard;
  RankRecord& record;
};

class Engine {
 public:
  virtual ~Engine() = default;

  /// Limits that keep the device busy for a few tenths of a second with a shard of this size.
  [[nodiscard]] virtual BatchLimits batch_limits(std::uint64_t shard_letters) const = 0;

  /// Scans the shard and merges the candidates, on all ranks together. Returns the rest of the work, which
  /// needs neither the device nor other ranks, and so runs beside the next scan. Hits have passed
  /// filter_hsps(), and have no titles.
  virtual std::function<BatchHits()> scan(const std::shared_ptr<const QueryBatch>& batch,
                                          const Rank& rank) const = 0;
};

/// Checks the options. Both arguments must outlive the engine.
std::unique_ptr<Engine> make_engine(const SearchOptions& options, const Database& database);

std::unique_ptr<Engine> make_protein_engine(const SearchOptions& options, const Database& database);
std::unique_ptr<Engine> make_nucleotide_engine(const SearchOptions& options, const Database& database);

/// Bounds the memory of a batch's hits.
std::size_t most_queries(std::size_t hits_per_query, const Index& database);

}  // namespace shardblast
