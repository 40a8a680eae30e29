#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include "kernels/common/stopwatch.hpp"

namespace shardblast {

/// Polls until `done()`. Sleeps a tenth of the time waited so far, up to 2 ms: short waits stay short, and a
/// rank that waits long leaves its core to others.
template <class Done>
void poll_until(const Done& done, double awake_seconds = 0) {
  constexpr double kSpinSeconds = 100e-6;
  constexpr double kLongestSleep = 2e-3;
  for (const Stopwatch waited; !done();) {
    const double seconds = waited.seconds();
    if (seconds < kSpinSeconds) continue;
    if (seconds < awake_seconds) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds / 10, kLongestSleep)));
    }
  }
}

}  // namespace shardblast
