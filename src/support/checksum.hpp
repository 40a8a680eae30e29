// XXH3, 64 bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace shardblast {

class File;

std::uint64_t checksum(std::span<const std::byte> bytes);

template <class T>
std::uint64_t checksum_of(const std::vector<T>& values) {
  return checksum(std::as_bytes(std::span(values)));
}

/// The checksum of all that has been added.
class RunningChecksum {
 public:
  RunningChecksum();
  ~RunningChecksum();

  void add(std::span<const std::byte> bytes);
  /// The file's first `bytes`.
  void add(const File& file, std::uint64_t bytes);
  [[nodiscard]] std::uint64_t value() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shardblast
