// What differs between the programs: how a batch is scanned, and how its candidates are aligned.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "query/reader.hpp"
#include "search/shortlist.hpp"
#include "settings/settings.hpp"
#include "shard/shard.hpp"
#include "shardblast/run_record.hpp"

namespace shardblast {

/// What a rank scans with.
struct ScanContext {
  kernels::Backend& backend;
  Shard& shard;
  const MemoryPlan& memory;
  RankRecord& record;
  /// Takes the share of the shard that has been scanned.
  std::function<void(double)> after_slab = [](double) {};
  /// Throws if the search has failed elsewhere, or is cancelled. For slabs that take long; only from the
  /// thread that called scan().
  std::function<void()> poll = [] {};

  void for_each_slab(const std::function<void(const LoadedSlab&)>& visit) const;
};

/// Some or all of a query's candidates.
struct AlignTask {
  std::size_t query = 0;
  std::span<const Candidate> candidates;
  /// In any order, at most one for each candidate, and without titles. One without HSPs is dropped.
  std::vector<Hit> hits;
};

/// Of all their candidates, in order.
std::vector<std::uint64_t> ordinals_of(std::span<const AlignTask> tasks);

/// A batch of queries, in the form that a program searches with. Queries are numbered within it.
class PreparedBatch {
 public:
  virtual ~PreparedBatch() = default;

  /// Scans this rank's shard. It does not communicate.
  virtual void scan(const ScanContext& context, Shortlist& shortlist) = 0;
  /// See Shortlist::Join; only for a scan that adds parts.
  [[nodiscard]] virtual Candidate join(std::size_t /*query*/, std::span<const Candidate> parts) const {
    return parts.front();
  }
  /// Fills the tasks' hits. Called from many threads, and perhaps while the device scans another batch.
  virtual void align(std::span<AlignTask> /*tasks*/, kernels::Backend& /*backend*/) const {}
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

struct ScanResources {
  std::uint64_t shard_letters;
  bool on_gpu;
  std::uint32_t threads;
};

/// A program, set up for one search.
class Engine {
 public:
  virtual ~Engine() = default;

  [[nodiscard]] virtual ScanNeeds needs() const = 0;
  /// The letters that use the device well, and no more; the search adds the limits of memory.
  [[nodiscard]] virtual BatchLimits batch_limits(const ScanResources& resources) const = 0;
  /// Whether its candidates carry their hits, so that they need no aligning.
  [[nodiscard]] virtual bool scan_gives_hits() const { return false; }
  /// Whether the program's fast task would save much time, with this many letters of queries in all.
  [[nodiscard]] virtual bool wants_fast_task(std::uint64_t /*query_letters*/) const { return false; }

  /// Perhaps while the device scans another batch. The queries must outlive the result.
  [[nodiscard]] virtual std::unique_ptr<PreparedBatch> prepare(std::span<const Query> queries) const = 0;
};

/// Refuses a database of the other molecule.
void require_suitable(const Settings& settings, const Database& database);

/// The arguments must outlive the engine.
std::unique_ptr<Engine> make_engine(const Settings& settings, const Database& database,
                                    const Selection& selection, const Shard& shard, const MemoryPlan& memory);

std::unique_ptr<Engine> make_protein_engine(const Settings& settings, const Database& database,
                                            const Selection& selection, const Shard& shard,
                                            const MemoryPlan& memory);
std::unique_ptr<Engine> make_nucleotide_engine(const Settings& settings, const Database& database,
                                               const Selection& selection);
std::unique_ptr<Engine> make_translated_engine(const Settings& settings, const Database& database,
                                               const Selection& selection, const Shard& shard,
                                               const MemoryPlan& memory);

}  // namespace shardblast
