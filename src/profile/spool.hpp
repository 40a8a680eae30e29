#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "support/file.hpp"

namespace shardblast {

/// Holds results until it is their turn: in memory while there is room, and then in a file in TMPDIR. Safe
/// from many threads.
class Spool {
 public:
  struct Ticket {
    std::string held;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  explicit Spool(std::uint64_t room) : room_(room) {}

  Ticket put(std::string bytes);
  [[nodiscard]] std::string take(Ticket ticket) const;

 private:
  std::mutex mutex_;
  std::uint64_t room_;
  std::optional<File> file_;
  std::uint64_t filled_ = 0;
};

}  // namespace shardblast
