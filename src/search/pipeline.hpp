// The search, from top to bottom.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "cluster/world.hpp"
#include "database/database.hpp"
#include "report/run_record.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

struct SearchJob {
  std::filesystem::path queries;
  const Database& database;
  const SearchOptions& options;
  const RunOptions& run;
  /// Called on rank 0 with each batch's results, in order.
  std::function<void(std::span<const QueryResult>)> deliver;
};

/// On all ranks together. The record is complete on rank 0.
RunRecord run_search(World& world, const SearchJob& job);

}  // namespace shardblast
