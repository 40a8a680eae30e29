// The search, from top to bottom.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "cluster/placement.hpp"
#include "cluster/world.hpp"
#include "database/database.hpp"
#include "query/reader.hpp"
#include "search/run_record.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

struct SearchJob {
  QuerySource queries;
  const Database& database;
  const Settings& settings;
  const RunOptions& run;
  GpuOpening& gpu;
  /// Called on rank 0 with each batch's results, in order.
  std::function<void(std::span<const QueryResult>)> deliver;
  /// Called on rank 0 now and then, with the share of the queries that is done, if that is known.
  std::function<void(std::optional<double> done, std::uint64_t query_letters)> show_progress = [](auto,
                                                                                                  auto) {};
  /// Asked on every rank between batches. If any says yes, the batches that have started are finished.
  std::function<bool()> should_stop = [] { return false; };
  /// Called while an error is in flight and before any waiting for threads, to end a job of several ranks.
  std::function<void()> on_failure = [] {};
  /// Told on rank 0 of automatic choices.
  Notify remark = [](std::string_view) {};
};

/// On all ranks together. The record is complete on rank 0.
RunRecord run_search(World& world, const SearchJob& job);

}  // namespace shardblast
