// The index file: what a database holds, and in which volumes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "shardblast/options.hpp"

namespace shardblast {

struct Chunk {
  std::uint64_t volume = 0;  ///< its id
  std::uint64_t records = 0;
  std::uint64_t letters = 0;
  std::uint64_t checksum = 0;
  std::uint64_t first_record = 0;  ///< sums over the chunks before it
  std::uint64_t first_letter = 0;
  std::uint64_t features = 0;  ///< see format.hpp
};

struct Index {
  Molecule molecule = Molecule::kProtein;
  std::string title;
  std::string created;
  std::uint64_t longest = 0;
  std::vector<Chunk> chunks;

  void add(Chunk chunk);
  [[nodiscard]] std::uint64_t records() const;
  [[nodiscard]] std::uint64_t letters() const;
  [[nodiscard]] std::vector<std::uint64_t> volumes() const;
  /// Whether any chunk has it.
  [[nodiscard]] bool has(std::uint64_t feature) const;
  /// Depends on the sequences, their titles and taxa, and the chunk edges alone.
  [[nodiscard]] std::uint64_t checksum() const;
};

Index read_index(const std::filesystem::path& database);
/// Replaces the index in one step.
void write_index(const std::filesystem::path& database, const Index& index);

}  // namespace shardblast
