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
#include "shardblast/options.hpp"
#include "support/checksum.hpp"

namespace shardblast {

inline constexpr std::uint64_t kFormatVersion = 1;
/// Each block of an array has a checksum, so that a small read can be checked cheaply.
inline constexpr std::uint64_t kChecksumBlock = 4096;
inline constexpr std::uint64_t kLargestChunkLetters = std::uint64_t{1} << 28;

enum class ChunkArray { kLetters, kRecordBounds, kTitles, kTitleBounds, kAmbiguities, kTaxa, kTaxonBounds };

struct ArrayFormat {
  std::string_view name;
  std::size_t width;
};

inline constexpr std::array<ArrayFormat, 7> kChunkArrays{{{"letters", 1},
                                                          {"record_bounds", 8},
                                                          {"titles", 1},
                                                          {"title_bounds", 8},
                                                          {"ambiguities", 4},
                                                          {"taxa", 4},
                                                          {"taxon_bounds", 8}}};

/// NCBI's number for a taxon; 0 for none.
using TaxonId = std::uint32_t;

/// The bits of a chunk's features.
inline constexpr std::uint64_t kParsedSeqIds = 1;
inline constexpr std::uint64_t kHasTaxa = 2;

/// Those that a chunk has, in the order of its checksum.
std::vector<ChunkArray> arrays_of(Molecule molecule, std::uint64_t features);

std::filesystem::path index_path(const std::filesystem::path& database);
std::filesystem::path volume_path(const std::filesystem::path& database, std::uint64_t id);
std::string array_path(std::size_t chunk, ChunkArray array);
std::string checksums_path(std::size_t chunk, ChunkArray array);

std::vector<std::uint64_t> block_checksums(std::span<const std::byte> bytes);

void write_version(Hdf5File& file);
/// Opens an index or a volume, and refuses one that is missing or of a newer format.
Hdf5File open_database_file(const std::filesystem::path& path);

}  // namespace shardblast
