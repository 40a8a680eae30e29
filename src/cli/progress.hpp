#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "kernels/common/stopwatch.hpp"

namespace shardblast {

/// Progress on standard error: a bar on a terminal, and elsewhere a line every `interval` seconds.
class Progress {
 public:
  /// An interval of 0 shows nothing.
  explicit Progress(double interval);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void update(std::optional<double> done, std::uint64_t query_letters);
  /// Takes the bar off the screen, for other text. Safe from any thread.
  void clear();

 private:
  struct Sample {
    double seconds;
    double done;
  };

  double interval_;
  bool on_terminal_;
  std::atomic<bool> bar_shown_ = false;
  Stopwatch watch_;
  double last_shown_ = 0;
  std::optional<Sample> first_;  ///< a resumed run does not start from nothing
};

}  // namespace shardblast
