#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "database/database.hpp"

namespace shardblast {

/// Letters that follow each other: whole proteins, or a range of DNA with the records that end in it.
struct Piece {
  std::uint64_t first_record = 0;  ///< among all of the database's, like the first letter
  std::uint64_t records = 0;
  std::uint64_t first_letter = 0;
  std::uint64_t letters = 0;
};

/// Two pieces, cut between records where it has several. A single protein stays one.
std::vector<Piece> halve(const Database& database, const Piece& piece);

/// One of `shards` shards, in database order. Shards are balanced by letters and records, and neighbouring
/// chunks go to different shards. Chunks are split only where there are too few to balance, and a record only
/// if it is DNA and a large part of a shard.
std::vector<Piece> plan_shard(const Database& database, std::size_t shard, std::size_t shards);

}  // namespace shardblast
