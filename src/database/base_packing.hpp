// DNA as databases store it: two bits a base, and the ambiguity codes beside them as runs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/alphabet.hpp"

namespace shardblast {

struct AmbiguityRun {
  std::uint32_t start;  ///< in its chunk
  std::uint32_t length;
  std::uint32_t code;
};

/// Packs a chunk that starts at the database's letter `first_letter`. An ambiguous letter becomes one of the
/// bases that it stands for, drawn by its position, so that a run of N looks like no repeat.
std::vector<std::uint8_t> pack_bases(Letters letters, std::uint64_t first_letter,
                                     std::vector<AmbiguityRun>& ambiguities);

/// Four letters for each byte.
std::vector<Letter> unpack_bases(std::span<const std::uint8_t> packed);

/// Copies `count` packed bases. Bits of `to` after them, in their last byte, are cleared.
void copy_bases(std::span<const std::uint8_t> from, std::size_t from_base, std::span<std::uint8_t> to,
                std::size_t to_base, std::size_t count);

}  // namespace shardblast
