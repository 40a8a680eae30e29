#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "database/database.hpp"
#include "database/selection.hpp"

namespace shardblast {

/// From a bit for each of the chunk's records.
ChunkSelection select(const Database& database, std::size_t chunk, const std::vector<bool>& kept);

/// Applies a rule to one of `shares` shares of the chunks, within what alias files leave.
class Sieve {
 public:
  Sieve(const Database& database, std::size_t share, std::size_t shares);

  void pass_members();
  void pass_taxa(const HeaderRule& rule);
  /// A list too long to hold comes in several portions of SortedKeys, and is then passed.
  void note_seq_ids(std::string_view portion);
  void pass_seq_ids(bool is_negative);

  [[nodiscard]] const std::vector<ChunkSelection>& chunks() const { return chunks_; }

 private:
  /// The records of a chunk whose headers are all named, and the named headers of the others.
  struct Named {
    std::vector<bool> wholly;
    std::vector<HeaderPlace> partly;
  };

  const Database& database_;
  std::vector<ChunkSelection> chunks_;
  std::vector<Named> named_;
};

}  // namespace shardblast
