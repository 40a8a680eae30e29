// What a database or a volume holds, as far as that is known without reading its records.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shardblast/options.hpp"

namespace shardblast {

/// The bits of a chunk's features. Databases store them.
inline constexpr std::uint64_t kParsedSeqIds = 1;
inline constexpr std::uint64_t kHasTaxa = 2;
inline constexpr std::uint64_t kHasLeafTaxa = 4;
inline constexpr std::uint64_t kHasMasks = 8;

/// The unit that ranks share out: whole proteins, or a stretch of DNA with the records that end in it.
struct Chunk {
  std::uint64_t records = 0;
  std::uint64_t letters = 0;
  std::uint64_t checksum = 0;      ///< differs if its content does
  std::uint64_t first_record = 0;  ///< sums over the chunks before it
  std::uint64_t first_letter = 0;
  std::uint64_t features = 0;
};

struct Index {
  Molecule molecule = Molecule::kProtein;
  std::string title;
  std::string created;
  std::uint64_t longest = 0;
  std::uint64_t format_version = 0;
  std::vector<Chunk> chunks;

  void add(Chunk chunk);
  [[nodiscard]] std::uint64_t records() const;
  [[nodiscard]] std::uint64_t letters() const;
  /// Whether any chunk has it.
  [[nodiscard]] bool has(std::uint64_t feature) const;
  /// Depends on the records and the chunk edges alone.
  [[nodiscard]] std::uint64_t checksum() const;
  /// The chunk in which a record is entered, and the one that holds a letter.
  [[nodiscard]] std::size_t chunk_of_record(std::uint64_t ordinal) const;
  [[nodiscard]] std::size_t chunk_of_letter(std::uint64_t letter) const;
};

}  // namespace shardblast
