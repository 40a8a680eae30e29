#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>

namespace shardblast {

struct SearchProgress {
  std::optional<double> share;  ///< of the queries, from 0 to 1; unknown for a pipe
  std::uint64_t query_letters = 0;
};

/// Follows a search, and ends it early. The functions are called on the thread that searches. After either
/// kind of stop, the results so far are those of the first queries, whole.
struct Control {
  std::function<void(const SearchProgress&)> on_progress = [](const SearchProgress&) {};
  /// Drops the work in hand.
  std::stop_token cancel;
  /// Asked between batches. Those that have started are finished.
  std::function<bool()> should_stop = [] { return false; };
  /// Called while an error is in flight, before any waiting for threads. A job of several ranks ends here.
  std::function<void()> on_failure = [] {};
};

}  // namespace shardblast
