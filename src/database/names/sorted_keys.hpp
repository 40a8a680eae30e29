#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/file.hpp"

namespace shardblast {

/// Sorts a list of any length in about `memory` bytes, with a temporary file for one that needs more.
class SortedKeys {
 public:
  explicit SortedKeys(std::uint64_t memory);

  /// Before the first portion is taken.
  void add(std::string_view key);
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// The next keys in order, each with a NUL after it: as many as fit the memory together with their
  /// keys_of(). Empty at the end.
  std::string next_portion();
  static std::vector<std::string_view> keys_of(std::string_view portion);

 private:
  /// Sorted keys in the file, of which `ahead` holds the next ones from `at` on.
  struct Run {
    std::uint64_t offset;
    std::uint64_t end;
    std::string ahead;
    std::size_t at = 0;
    std::size_t key_size = 0;

    [[nodiscard]] std::string_view key() const { return {ahead.data() + at, key_size}; }
  };

  std::string take_sorted();
  void spill();
  bool find_key(Run& run) const;

  std::uint64_t memory_;
  std::uint64_t size_ = 0;
  std::string unsorted_;
  std::uint64_t unsorted_keys_ = 0;
  std::optional<File> file_;
  std::vector<Run> runs_;
};

}  // namespace shardblast
