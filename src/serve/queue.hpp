#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <vector>

#include "serve/job.hpp"

namespace shardblast::serve {

using Jobs = std::vector<std::shared_ptr<Job>>;

/// The jobs that wait for the searcher. It does not own them, so one whose client goes is gone at once. Safe
/// from many threads.
class JobQueue {
 public:
  struct Counts {
    std::uint64_t waiting = 0;
    std::uint64_t scans = 0;     ///< that have begun
    std::uint64_t searches = 0;  ///< in those
  };

  explicit JobQueue(std::uint32_t places) : places_(places) {}

  /// Null if all are taken.
  Place take_place();
  void push(const std::shared_ptr<Job>& job);
  /// For jobs whose scan has failed: they go first, each alone, so that only the culprit fails again.
  void retry_apart(const Jobs& jobs);
  /// Waits for a job, and adds those that can share its scan. None if `patience` runs out.
  Jobs take_next(std::chrono::seconds patience);
  /// Makes take_next() throw this.
  void close(std::exception_ptr reason);
  Counts counts();

 private:
  void drop_abandoned();

  const std::uint32_t places_;
  std::atomic<std::uint32_t> taken_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::weak_ptr<Job>> waiting_;
  std::exception_ptr closed_;
  Counts counts_;
};

}  // namespace shardblast::serve
