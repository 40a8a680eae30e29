#pragma once

#include <atomic>
#include <mutex>

namespace shardblast {

/// A value that the first thread to need it makes. After that, reading it takes no lock.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(const Make& make) const {
    if (is_made_.load(std::memory_order_acquire)) return value_;
    const std::scoped_lock lock(making_);
    if (!is_made_.load(std::memory_order_relaxed)) {
      value_ = make();
      is_made_.store(true, std::memory_order_release);
    }
    return value_;
  }

 private:
  mutable std::atomic<bool> is_made_ = false;
  mutable std::mutex making_;
  mutable T value_{};
};

}  // namespace shardblast
