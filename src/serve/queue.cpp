#include "serve/queue.hpp"

#include <utility>

namespace shardblast::serve {

Place JobQueue::take_place() {
  std::uint32_t taken = taken_;
  do {
    if (taken >= places_) return nullptr;
  } while (!taken_.compare_exchange_weak(taken, taken + 1));
  return {this, [](JobQueue* queue) { --queue->taken_; }};
}

void JobQueue::drop_abandoned() {
  std::erase_if(waiting_, [](const std::weak_ptr<Job>& job) { return job.expired(); });
}

void JobQueue::push(const std::shared_ptr<Job>& job) {
  const std::scoped_lock lock(mutex_);
  drop_abandoned();
  waiting_.emplace_back(job);
  changed_.notify_one();
}

void JobQueue::retry_apart(const Jobs& jobs) {
  const std::scoped_lock lock(mutex_);
  for (const std::shared_ptr<Job>& job : jobs) job->forbid_sharing();
  waiting_.insert(waiting_.begin(), jobs.begin(), jobs.end());
}

Jobs JobQueue::take_next(std::chrono::seconds patience) {
  // All are answered when their scan ends, so a small request should not join a large one.
  constexpr std::size_t kMostSharedBytes = 1 << 20;
  std::unique_lock lock(mutex_);
  Jobs jobs;
  while (jobs.empty()) {
    if (!changed_.wait_for(lock, patience, [&] { return closed_ || !waiting_.empty(); })) return jobs;
    if (closed_) std::rethrow_exception(closed_);
    std::size_t bytes = 0;
    for (const std::weak_ptr<Job>& entry : std::exchange(waiting_, {})) {
      std::shared_ptr<Job> job = entry.lock();
      if (!job || !job->is_wanted()) continue;
      const std::size_t own = job->queries().text.value().size();
      if (jobs.empty() || (job->can_share_with(*jobs.front()) && bytes + own <= kMostSharedBytes)) {
        bytes += own;
        jobs.push_back(std::move(job));
      } else {
        waiting_.push_back(entry);
      }
    }
  }
  ++counts_.scans;
  counts_.searches += jobs.size();
  return jobs;
}

void JobQueue::close(std::exception_ptr reason) {
  const std::scoped_lock lock(mutex_);
  closed_ = std::move(reason);
  changed_.notify_one();
}

JobQueue::Counts JobQueue::counts() {
  const std::scoped_lock lock(mutex_);
  drop_abandoned();
  counts_.waiting = waiting_.size();
  return counts_;
}

}  // namespace shardblast::serve
