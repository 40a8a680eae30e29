// Titles of hits. Many queries hit the same records, and a file system likes few, ordered reads.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "database/database.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

class TitleCache {
 public:
  TitleCache(const Database& database, std::uint64_t room) : database_(database), room_(room) {}

  /// Reads as many of these as there is room for. Not beside any other call.
  void expect(std::vector<std::uint64_t> ordinals);
  /// Reads those that it lacks. Safe from many threads.
  void fill(std::span<Hit* const> hits) const;

 private:
  const Database& database_;
  std::uint64_t room_;
  std::uint64_t bytes_ = 0;
  std::unordered_map<std::uint64_t, std::string> titles_;
};

}  // namespace shardblast
