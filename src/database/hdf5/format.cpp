#include "database/hdf5/format.hpp"

#include <fcntl.h>

#include <algorithm>

#include "support/fail.hpp"
#include "support/file.hpp"

namespace shardblast {

std::vector<ChunkArray> arrays_of(Molecule molecule, std::uint64_t features) {
  using enum ChunkArray;
  std::vector arrays{kLetters, kRecordBounds, kTitles, kTitleBounds};
  if (molecule == Molecule::kNucleotide) arrays.push_back(kAmbiguities);
  if ((features & kHasTaxa) != 0) arrays.insert(arrays.end(), {kTaxa, kTaxonBounds});
  if ((features & kHasLeafTaxa) != 0) arrays.insert(arrays.end(), {kLeaves, kLeafBounds});
  if ((features & kHasMasks) != 0) arrays.push_back(kMasks);
  if ((features & kHasKeys) != 0) arrays.push_back(kKeys);
  return arrays;
}

std::string array_path(std::size_t chunk, ChunkArray array) {
  return fmt::format("chunks/{}/{}", chunk, kChunkArrays.at(static_cast<std::size_t>(array)).name);
}

std::string checksums_path(std::size_t chunk, ChunkArray array) {
  return array_path(chunk, array) + "_checksums";
}

std::vector<std::uint64_t> page_checksums(std::span<const std::byte> bytes) {
  std::vector<std::uint64_t> sums;
  sums.reserve(bytes.size() / kPageBytes + 1);
  for (std::size_t at = 0; at < bytes.size(); at += kPageBytes) {
    sums.push_back(checksum(bytes.subspan(at, std::min(kPageBytes, bytes.size() - at))));
  }
  return sums;
}

void write_version(Hdf5File& file, std::span<const Chunk> chunks) {
  const auto is_newer = [](const Chunk& chunk) {
    return (chunk.features & (kHasLeafTaxa | kHasMasks | kHasKeys)) != 0;
  };
  file.set_number("shardblast_format", std::ranges::any_of(chunks, is_newer) ? 2 : 1);
}

Hdf5File open_database_file(const std::filesystem::path& path) {
  File(path, O_RDONLY, Fault::kDatabase, "the database file " + path.string()).close();
  Hdf5File file = Hdf5File::open(path);
  if (const std::uint64_t version = file.number("shardblast_format"); version > kNewestFormat) {
    fail(Fault::kDatabase, "{} has format version {}, newer than this shardblast's {}: upgrade shardblast",
         path.string(), version, kNewestFormat);
  }
  return file;
}

}  // namespace shardblast
