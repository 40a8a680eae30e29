#include "database/database.hpp"

#include <fcntl.h>

#include <algorithm>

#include "support/fail.hpp"

namespace shardblast {

Database::Database(const std::filesystem::path& name)
    : index_(read_index(name)), files_{index_path(name)}, locations_(index_.chunks.size()) {
  for (const std::uint64_t id : index_.volumes()) {
    const std::filesystem::path path = files_.emplace_back(volume_path(name, id));
    Volume volume{path, open_database_file(path), File(path, O_RDONLY, Fault::kDatabase)};
    if (volume.hdf5.number("volume") != id)
      fail(Fault::kDatabase, "{} belongs to another database", path.string());
    volumes_.emplace(id, std::move(volume));
  }
}

const Database::Location& Database::locate(std::size_t chunk, ChunkArray array) const {
  Location& location = locations_.at(chunk).at(static_cast<std::size_t>(array));
  if (location.volume != nullptr) return location;
  const std::scoped_lock lock(locating_);
  if (location.volume != nullptr) return location;
  const Volume& volume = volumes_.at(index_.chunks[chunk].volume);
  location.data = volume.hdf5.extent(array_path(chunk, array));
  location.checksums = volume.hdf5.extent(checksums_path(chunk, array));
  location.volume = &volume;
  return location;
}

std::uint64_t Database::array_bytes(std::size_t chunk, ChunkArray array) const {
  return locate(chunk, array).data.bytes;
}

/// Reads whole blocks; only an array's last block is short.
void Database::read_blocks(std::size_t chunk, ChunkArray array, std::uint64_t offset,
                           std::span<std::byte> bytes) const {
  const Location& location = locate(chunk, array);
  const Volume& volume = *location.volume;
  volume.file.read_at(location.data.offset + offset, bytes);
  std::vector<std::uint64_t> stored(divide_up(bytes.size(), kChecksumBlock));
  volume.file.read_at(location.checksums.offset + offset / kChecksumBlock * sizeof(std::uint64_t),
                      std::as_writable_bytes(std::span(stored)));
  if (stored != block_checksums(bytes)) {
    fail(Fault::kDatabase, "{} is damaged: {} fails its checksum", volume.path.string(),
         array_path(chunk, array));
  }
}

void Database::read(std::size_t chunk, ChunkArray array, std::uint64_t offset,
                    std::span<std::byte> bytes) const {
  constexpr std::uint64_t kMostAtOnce = std::uint64_t{1} << 18;  // still in the cache when it is checked
  const Location& location = locate(chunk, array);
  if (offset > location.data.bytes || bytes.size() > location.data.bytes - offset) {
    fail(Fault::kDatabase, "{} is damaged: {} is too short", location.volume.load()->path.string(),
         array_path(chunk, array));
  }
  while (!bytes.empty()) {
    const std::uint64_t skipped = offset % kChecksumBlock;
    std::uint64_t size = std::min(kMostAtOnce, bytes.size() / kChecksumBlock * kChecksumBlock);
    if (skipped == 0 && size > 0) {
      read_blocks(chunk, array, offset, bytes.first(size));
    } else {
      std::array<std::byte, kChecksumBlock> block;
      const std::uint64_t start = offset - skipped;
      read_blocks(chunk, array, start,
                  std::span(block).first(std::min(kChecksumBlock, location.data.bytes - start)));
      size = std::min(bytes.size(), kChecksumBlock - skipped);
      std::ranges::copy(std::span(block).subspan(skipped, size), bytes.begin());
    }
    offset += size;
    bytes = bytes.subspan(size);
  }
}

std::size_t Database::chunk_of_record(std::uint64_t ordinal) const {
  const auto after = std::ranges::upper_bound(index_.chunks, ordinal, {}, &Chunk::first_record);
  return static_cast<std::size_t>(after - index_.chunks.begin()) - 1;
}

std::array<std::uint64_t, 2> Database::bounds(std::uint64_t ordinal, ChunkArray array) const {
  const std::size_t chunk = chunk_of_record(ordinal);
  std::array<std::uint64_t, 2> pair{};
  read(chunk, array, (ordinal - index_.chunks[chunk].first_record) * sizeof(std::uint64_t),
       std::as_writable_bytes(std::span(pair)));
  return pair;
}

RecordSpan Database::span_of(std::uint64_t ordinal) const {
  const auto [first, end] = bounds(ordinal, ChunkArray::kRecordBounds);
  return {first, end - first};
}

std::string Database::title(std::uint64_t ordinal) const {
  const auto [first, end] = bounds(ordinal, ChunkArray::kTitleBounds);
  std::string title(end - first, '\0');
  read(chunk_of_record(ordinal), ChunkArray::kTitles, first, std::as_writable_bytes(std::span(title)));
  return title;
}

}  // namespace shardblast
