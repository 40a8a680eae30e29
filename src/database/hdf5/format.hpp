// Names and rules of the database format; docs/database-format.md describes it.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "database/hdf5/hdf5.hpp"
#include "database/index.hpp"
#include "support/checksum.hpp"

namespace shardblast {

inline constexpr std::uint64_t kNewestFormat = 2;
/// Each page of an array has a checksum, so that a small read can be checked cheaply.
inline constexpr std::uint64_t kPageBytes = 4096;
inline constexpr std::uint64_t kLargestChunkLetters = std::uint64_t{1} << 28;

enum class ChunkArray {
  kLetters,
  kRecordBounds,
  kTitles,
  kTitleBounds,
  kAmbiguities,
  kTaxa,
  kTaxonBounds,
  kLeaves,
  kLeafBounds,
  kMasks,
  kKeys
};

struct ArrayFormat {
  std::string_view name;
  std::size_t width;
};

inline constexpr std::array<ArrayFormat, 11> kChunkArrays{{{"letters", 1},
                                                           {"record_bounds", 8},
                                                           {"titles", 1},
                                                           {"title_bounds", 8},
                                                           {"ambiguities", 4},
                                                           {"taxa", 4},
                                                           {"taxon_bounds", 8},
                                                           {"leaves", 4},
                                                           {"leaf_bounds", 8},
                                                           {"masks", 4},
                                                           {"keys", 8}}};

/// Those that a chunk has, in the order of its checksum.
std::vector<ChunkArray> arrays_of(Molecule molecule, std::uint64_t features);

std::string array_path(std::size_t chunk, ChunkArray array);
std::string checksums_path(std::size_t chunk, ChunkArray array);

std::vector<std::uint64_t> page_checksums(std::span<const std::byte> bytes);

/// The oldest that can hold these chunks.
void write_version(Hdf5File& file, std::span<const Chunk> chunks);
/// Opens an index or a data file, and refuses one that is missing or of a newer format.
Hdf5File open_database_file(const std::filesystem::path& path);

}  // namespace shardblast
