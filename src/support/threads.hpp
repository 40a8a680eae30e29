// A search's threads. They are its own, so that searches in one process do not limit each other.
#pragma once

#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <future>
#include <memory>
#include <utility>

namespace shardblast {

/// The caller and `count` - 1 workers, which serve the parallel loops of all that run() and start_task()
/// start.
class Threads {
 public:
  explicit Threads(std::uint32_t count)
      : arena_(std::min(static_cast<int>(count), tbb::info::default_concurrency()) - 1 + kMostTasks,
               kMostTasks) {}

  auto run(const auto& work) {
    return arena_.execute([&] { return tbb::this_task_arena::isolate(work); });
  }

 private:
  /// The caller, and those that load a slab, prepare a batch, align three and write one.
  static constexpr int kMostTasks = 7;

  tbb::task_arena arena_;
};

/// On a thread of its own if `beside`, and else when its result is asked for. It is isolated, so that no task
/// waits on a loop of another.
template <class Work>
auto start_task(bool beside, Work work) {
  return std::async(beside ? std::launch::async : std::launch::deferred,
                    [arena = std::make_unique<tbb::task_arena>(tbb::task_arena::attach()),
                     work = std::move(work)]() mutable {
                      return arena->execute([&] { return tbb::this_task_arena::isolate(work); });
                    });
}

/// Throws the task's error now, if it has one. Its future is then no longer valid.
inline void check_task(std::future<void>& task) {
  if (task.valid() && task.wait_for(std::chrono::seconds(0)) == std::future_status::ready) task.get();
}

inline void finish_task(std::future<void>& task) {
  if (task.valid()) task.get();
}

}  // namespace shardblast
