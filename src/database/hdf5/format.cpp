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
  return arrays;
}

std::filesystem::path index_path(const std::filesystem::path& database) {
  return database.string() + ".index.h5";
}

std::filesystem::path volume_path(const std::filesystem::path& database, std::uint64_t id) {
  return fmt::format("{}.{:016x}.h5", database.string(), id);
}

std::string array_path(std::size_t chunk, ChunkArray array) {
  return fmt::format("chunks/{}/{}", chunk, kChunkArrays.at(static_cast<std::size_t>(array)).name);
}

std::string checksums_path(std::size_t chunk, ChunkArray array) {
  return array_path(chunk, array) + "_checksums";
}

std::vector<std::uint64_t> block_checksums(std::span<const std::byte> bytes) {
  std::vector<std::uint64_t> sums;
  sums.reserve(bytes.size() / kChecksumBlock + 1);
  for (std::size_t at = 0; at < bytes.size(); at += kChecksumBlock) {
    sums.push_back(checksum(bytes.subspan(at, std::min(kChecksumBlock, bytes.size() - at))));
  }
  return sums;
}

void write_version(Hdf5File& file) { file.set_number("shardblast_format", kFormatVersion); }

Hdf5File open_database_file(const std::filesystem::path& path) {
  File(path, O_RDONLY, Fault::kDatabase, "the database file " + path.string()).close();
  Hdf5File file = Hdf5File::open(path);
  if (const std::uint64_t version = file.number("shardblast_format"); version > kFormatVersion) {
    fail(Fault::kDatabase, "{} has format version {}, newer than this shardblast's {}: upgrade shardblast",
         path.string(), version, kFormatVersion);
  }
  return file;
}

}  // namespace shardblast
