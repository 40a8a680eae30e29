#pragma once

#include <chrono>
#include <utility>

namespace shardblast {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return Seconds(Clock::now() - start_).count(); }

  /// The seconds so far; the watch starts again.
  double lap() {
    const auto previous = std::exchange(start_, Clock::now());
    return Seconds(start_ - previous).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  Clock::time_point start_ = Clock::now();
};

}  // namespace shardblast
