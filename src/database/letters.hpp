// Any range of a database's letters, wherever its chunks are cut.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "database/database.hpp"

namespace shardblast {

/// Residues, or bases with their ambiguity codes.
std::vector<Letter> read_letters(const Database& database, RecordSpan span);

/// Packed bases from the database's letter `first` on. Those before its start or past its end read as A.
void read_packed_bases(const Database& database, std::int64_t first, std::span<std::uint8_t> packed);

}  // namespace shardblast
