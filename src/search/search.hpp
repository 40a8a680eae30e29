// One search, from top to bottom.
#pragma once

#include <functional>
#include <span>

#include "search/batch_feed.hpp"
#include "search/equipment.hpp"
#include "search/final_cut.hpp"
#include "shardblast/control.hpp"

namespace shardblast {

struct FormattedQueries {
  std::string text;
  std::uint64_t end_query = 0;  ///< the ordinal after the last
};

struct SearchJob {
  const Settings& settings;
  const Engine& engine;
  Batching batching;
  QuerySource* reader;  ///< on rank 0
  /// Called on rank 0 with the results, in order.
  std::function<void(std::span<const QueryHits>)> write;
  /// Only for results that become text. The rank that holds them may then call this, and rank 0 the next in
  /// place of `write`.
  std::function<FormattedQueries(std::span<const QueryHits>)> format;
  std::function<void(const FormattedQueries&)> write_text;
  bool writes_beside = false;  ///< whether those three may run on another thread, one at a time
  const Notify& notify;
  const Control& control;
};

/// On all ranks together. Adds to this rank's record; the run's is complete on rank 0, but for its ranks.
RunRecord run_search(Equipment& equipment, const SearchJob& job, RankRecord& record);

}  // namespace shardblast
