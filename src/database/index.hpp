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
inline constexpr std::uint64_t kHasKeys = 16;

/// The unit that ranks share out: whole proteins, or a stretch of DNA with the records that end in it.
struct Chunk {
  std::uint64_t records = 0;
  std::uint64_t letters = 0;       ///< with any slack after them; see Database::letters_of()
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
  std::uint64_t format_version = 0;  ///< of our own format, like the next of BLAST+'s; else 0
  std::uint64_t blast_version = 0;
  std::uint64_t slack = 0;  ///< of all chunks
  std::vector<Chunk> chunks;

  void add(Chunk chunk);
  [[nodiscard]] std::uint64_t records() const;
  [[nodiscard]] std::uint64_t letters() const { return end_letter() - slack; }
  /// Where the last chunk ends.
  [[nodiscard]] std::uint64_t end_letter() const;
  /// Whether any chunk has it.
  [[nodiscard]] bool has(std::uint64_t feature) const;
  /// Depends on the records and the chunk edges alone.
  [[nodiscard]] std::uint64_t checksum() const;
  /// The chunk in which a record is entered, and the one that holds a letter.
  [[nodiscard]] std::size_t chunk_of_record(std::uint64_t ordinal) const;
  [[nodiscard]] std::size_t chunk_of_letter(std::uint64_t letter) const;
};

/// As Index::created has it.
std::string time_now();

/// One of the sets of masks that a BLAST+ database may hold.
struct MaskAlgorithm {
  std::uint32_t id = 0;
  std::string name;
  std::string description;
  std::string options;

  [[nodiscard]] bool is_called(std::string_view word) const {
    return word == name || word == std::to_string(id);
  }
  bool operator==(const MaskAlgorithm&) const = default;
};

}  // namespace shardblast
