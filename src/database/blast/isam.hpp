// Sorted files of keys and records: gi numbers, hashes, and version 4's identifiers. An index file samples
// each data file, which alone is enough for a search.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "database/names/sorted_keys.hpp"
#include "support/buffered_file.hpp"
#include "support/held_file.hpp"

namespace shardblast::blast {

/// Both add to `records`.
void find_in_lines(const HeldFile& lines, std::string_view key, std::vector<std::uint64_t>& records);
void find_numbers(const std::filesystem::path& index, const std::filesystem::path& data,
                  std::span<const std::uint64_t> keys, std::vector<std::uint64_t>& records);

/// Pairs of a key and a record, of any number, that come back in order and once each.
class SortedPairs {
 public:
  void add(std::string_view key, std::uint64_t record);
  /// Such keys come back in the order of their values.
  void add(std::uint64_t key, std::uint64_t record);
  static std::uint64_t number_of(std::string_view key);

  [[nodiscard]] std::uint64_t size() const { return keys_.size(); }
  [[nodiscard]] std::uint64_t key_bytes() const { return key_bytes_; }
  /// Once.
  void for_each(const std::function<void(std::string_view key, std::uint64_t record)>& visit);

 private:
  SortedKeys keys_{std::uint64_t{32} << 20};
  std::uint64_t key_bytes_ = 0;
};

/// They fill the data file, and return the index file's bytes.
std::string write_lines(SortedPairs& pairs, BufferedFile& data);
std::string write_numbers(SortedPairs& pairs, bool are_long, BufferedFile& data);

}  // namespace shardblast::blast
