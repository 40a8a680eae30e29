#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "database/database.hpp"

namespace shardblast {

/// A chunk, or a part of one: whole proteins, or a range of DNA with the records that end in it.
struct Piece {
  std::size_t chunk = 0;
  std::uint64_t first_record = 0;  ///< among all of the database's, like the first letter
  std::uint64_t records = 0;
  std::uint64_t first_letter = 0;
  std::uint64_t letters = 0;
};

/// Up to `count` pieces of about equal letters; fewer where proteins are too long for that.
std::vector<Piece> split_piece(const Database& database, const Piece& piece, std::size_t count);

/// One of `shards` shards, in database order. Shards are balanced by letters and records, and neighbouring
/// chunks go to different shards. Chunks are split only where there are too few to balance.
std::vector<Piece> plan_shard(const Database& database, std::size_t shard, std::size_t shards);

}  // namespace shardblast
