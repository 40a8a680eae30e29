// Any range of a database's letters, wherever its chunks are cut.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "database/database.hpp"

namespace shardblast {

/// Residues, or bases with their ambiguity codes.
std::vector<Letter> read_letters(const Database& database, RecordSpan span);
void read_letters(const Database& database, std::uint64_t first, std::span<Letter> letters);

/// The same for whole records in ascending order: in few large reads, and in parallel.
std::vector<std::vector<Letter>> read_records(const Database& database,
                                              std::span<const std::uint64_t> ordinals);

/// Packed bases from the database's letter `first` on, with the StandIns for ambiguity codes. Those before
/// its start or past its end read as A.
void read_packed_bases(const Database& database, std::int64_t first, std::span<std::uint8_t> packed);

}  // namespace shardblast
