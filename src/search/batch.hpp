#pragma once

#include <future>
#include <memory>
#include <optional>

#include "search/engine.hpp"

namespace shardblast {

/// How far rank 0 has read.
struct ReadMark {
  std::optional<double> share;
  std::uint64_t letters = 0;
};

/// Queries on their way through a search. Where memory is short, the steps take them a run at a time: those
/// before `written` have left, those before `cut` have their final hits, those before `aligned` this rank's
/// hits, and those that `lists` reaches their candidates.
struct Batch {
  QueryBatch queries;
  ReadMark before;
  ReadMark after;
  bool is_awaited = false;  ///< the pipe went quiet, so no later batch is waited for

  std::size_t prepared_queries = 0;
  std::unique_ptr<PreparedBatch> prepared;
  CandidateLists lists;
  std::size_t aligned = 0;
  std::size_t cut = 0;
  std::size_t written = 0;
  double align_seconds = 0;
  /// Prepares or aligns it. The last member, so that it ends before the others go.
  std::future<void> task;

  void prepare(const Engine& engine, std::size_t count) {
    prepared_queries = count;
    if (count > 0) prepared = engine.prepare(std::span(queries).first(count));
  }
  [[nodiscard]] bool is_written() const { return written == queries.size(); }
};

}  // namespace shardblast
