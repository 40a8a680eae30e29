// What differs between the search programs. The pipeline around it is the same for all.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cluster/merger.hpp"
#include "query/reader.hpp"
#include "search/run_record.hpp"
#include "settings/settings.hpp"
#include "shard/shard.hpp"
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
  const MemoryPlan& memory;
  RankRecord& record;
  /// Takes the share of the shard that has been scanned.
  std::function<void(double)> after_slab;

  /// Visits the shard's slabs.
  void for_each_slab(const std::function<void(const LoadedSlab&)>& visit) const;
};

struct BatchLimits {
  std::uint64_t least_letters = 0;
  std::uint64_t most_letters = 0;
  std::uint64_t queries = 0;
  std::uint64_t longest_query = 0;

  /// Nothing hides the last batch's alignment, so batches shrink toward the end. The cores wait for the first
  /// one's scan, so they also start small, unless each costs a reading of the shard.
  [[nodiscard]] std::uint64_t next_letters(std::uint64_t done, std::uint64_t left,
                                           bool shard_is_resident) const;
};

struct Workplace {
  std::uint64_t shard_letters;
  bool on_gpu;
  std::uint32_t threads;
};

class Engine {
 public:
  virtual ~Engine() = default;

  [[nodiscard]] virtual ScanNeeds needs() const = 0;
  /// The letters that use the device well, and no more; the pipeline adds the limits of memory.
  [[nodiscard]] virtual BatchLimits batch_limits(const Workplace& workplace) const = 0;
  /// The most that a query has at once.
  [[nodiscard]] virtual std::size_t hits_per_query() const = 0;

  /// Whether the program's fast task would save much time, with this many letters of queries in all.
  [[nodiscard]] virtual bool wants_fast_task(std::uint64_t /*query_letters*/) const { return false; }

  /// Scans the shard and merges the candidates, on all ranks together. Returns the rest of the work, which
  /// needs neither the device nor other ranks, and so runs beside the next scan. Hits have passed
  /// filter_hsps(), and have no titles.
  virtual std::function<BatchHits()> scan(const std::shared_ptr<const QueryBatch>& batch,
                                          const Rank& rank) const = 0;
};

/// Both arguments must outlive the engine.
std::unique_ptr<Engine> make_engine(const Settings& settings, const Database& database);

std::unique_ptr<Engine> make_protein_engine(const Settings& settings, const Database& database);
std::unique_ptr<Engine> make_nucleotide_engine(const Settings& settings, const Database& database);
std::unique_ptr<Engine> make_translated_engine(const Settings& settings, const Database& database);

}  // namespace shardblast
