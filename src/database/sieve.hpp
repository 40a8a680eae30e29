#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "database/database.hpp"
#include "database/selection.hpp"

namespace shardblast {

/// Applies a rule to one of `shares` shares of the chunks.
class Sieve {
 public:
  Sieve(const Database& database, std::size_t share, std::size_t shares);

  void pass_taxa(const HeaderRule& rule);
  /// Reads all titles. A list too long to hold comes in several portions of SortedKeys.
  void pass_seq_ids(std::string_view portion, bool is_negative);

  [[nodiscard]] const std::vector<ChunkSelection>& chunks() const { return chunks_; }

 private:
  const Database& database_;
  std::vector<ChunkSelection> chunks_;
  /// For each header of each chunk, whether a portion has named it.
  std::vector<std::vector<bool>> is_named_;
};

}  // namespace shardblast
