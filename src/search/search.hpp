// One search, from top to bottom.
#pragma once

#include <functional>
#include <span>

#include "search/batch_feed.hpp"
#include "search/equipment.hpp"
#include "shardblast/control.hpp"

namespace shardblast {

struct SearchJob {
  const Settings& settings;
  const Engine& engine;
  Pace pace;
  QuerySource* reader;  ///< on rank 0
  /// Called on rank 0 with the results, in order.
  std::function<void(std::span<const QueryHits>)> write;
  bool writes_beside;  ///< whether `write` may run on another thread
  const Notify& notify;
  const Control& control;
};

/// On all ranks together. Adds to this rank's record; the run's is complete on rank 0, but for its ranks.
RunRecord run_search(Equipment& equipment, const SearchJob& job, RankRecord& record);

}  // namespace shardblast
