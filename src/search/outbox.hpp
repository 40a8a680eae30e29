// From the ranks that hold results to rank 0, which writes them.
#pragma once

#include <future>

#include "search/search.hpp"
#include "support/threads.hpp"

namespace shardblast {

/// Results are formatted where they are, beside the next scan, and travel as text.
class Outbox {
 public:
  Outbox(World& world, const SearchJob& job, RankRecord& record)
      : world_(world), job_(job), record_(record) {}

  /// On all ranks together. The queries of a lower rank come first.
  void send(FinalHits own);
  /// Likewise. Rank 0 then has all that was sent, but may still be writing it.
  void flush();
  /// Likewise, and it has written it.
  void finish();
  /// Throws if formatting or writing has failed.
  void poll() { check_task(task_); }

 private:
  struct Load {
    FormattedQueries formatted;
    std::vector<QueryHits> unformatted;
  };

  void start(bool beside, std::function<void()> work);

  World& world_;
  const SearchJob& job_;
  RankRecord& record_;
  bool is_due_ = false;
  Load own_;
  std::future<void> task_;  ///< the last member, so that it ends before the others go
};

}  // namespace shardblast
