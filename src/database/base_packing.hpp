// DNA as databases store it: two bits a base, and the ambiguity codes beside them as runs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/alphabet.hpp"

namespace shardblast {

/// A LetterRun within its chunk.
struct StoredRun {
  std::uint32_t start;
  std::uint32_t length;
  std::uint32_t code;
};

/// For letters in ascending order.
void add_to_runs(std::vector<StoredRun>& runs, std::size_t at, Letter code);

/// Packs a chunk that starts at the database's letter `first_letter`. An ambiguous letter becomes one of the
/// bases that it stands for, drawn by its position: the record's length, which StandIns need, may not be
/// known yet.
std::vector<std::uint8_t> pack_bases(Letters letters, std::uint64_t first_letter,
                                     std::vector<StoredRun>& ambiguities);

/// Fills `letters` from base `first` of `packed` on.
void unpack_bases(std::span<const std::uint8_t> packed, std::size_t first, std::span<Letter> letters);

/// Copies `count` packed bases. Bits of `to` after them, in their last byte, are cleared.
void copy_bases(std::span<const std::uint8_t> from, std::size_t from_base, std::span<std::uint8_t> to,
                std::size_t to_base, std::size_t count);

}  // namespace shardblast
