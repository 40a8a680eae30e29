// A chunk's index of identifiers: sorted entries, each a key's hash above a record's number.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "database/hdf5/chunk_arrays.hpp"
#include "database/names/key_set.hpp"

namespace shardblast {

std::vector<std::uint64_t> make_key_index(std::string_view titles,
                                          std::span<const std::uint64_t> title_bounds);

/// As Volume::find().
std::vector<std::uint64_t> find_in_key_index(const ChunkArrays& arrays, std::size_t chunk,
                                             std::uint64_t records, const KeySet& keys);

}  // namespace shardblast
