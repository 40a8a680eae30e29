#include "database/database.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

#include "database/search_path.hpp"
#include "support/fail.hpp"

namespace shardblast {

Database::Database(const std::filesystem::path& names) {
  std::vector<std::pair<std::filesystem::path, Index>> parts;
  for (const std::filesystem::path& name : find_databases(names.string())) {
    parts.emplace_back(name, read_index(name));
    index_.title += (parts.size() == 1 ? "" : "; ") + parts.back().second.title;
  }
  // BLAST+ numbers the records in this order, and ordinals break ties.
  std::ranges::stable_sort(parts, {}, [](const auto& part) { return part.first.filename().string(); });
  for (const auto& [name, own] : parts) add(name, own);
  locations_ = decltype(locations_)(index_.chunks.size());
  selection_ = Selection(index_.records(), index_.letters());
}

void Database::add(const std::filesystem::path& name, const Index& own) {
  names_.push_back(name);
  if (files_.empty()) index_.molecule = own.molecule;
  if (own.molecule != index_.molecule) {
    fail(Fault::kDatabase, "{} and {} cannot be used together: one holds proteins and the other nucleotides",
         names_.front().string(), name.string());
  }
  index_.created = std::max(index_.created, own.created);
  index_.longest = std::max(index_.longest, own.longest);
  files_.push_back(index_path(name));
  const std::uint64_t letters_before = index_.letters();
  for (std::size_t chunk = 0; chunk < own.chunks.size(); ++chunk) {
    if (const std::uint64_t id = own.chunks[chunk].volume; chunk == 0 || id != own.chunks[chunk - 1].volume) {
      const std::filesystem::path path = files_.emplace_back(volume_path(name, id));
      volumes_.push_back({path, open_database_file(path), File(path, O_RDONLY, Fault::kDatabase)});
      if (volumes_.back().hdf5.number("volume") != id)
        fail(Fault::kDatabase, "{} belongs to another database", path.string());
    }
    origins_.push_back({&volumes_.back(), chunk, letters_before});
    index_.add(own.chunks[chunk]);
  }
}

const Database::Location& Database::locate(std::size_t chunk, ChunkArray array) const {
  Location& location = locations_.at(chunk).at(static_cast<std::size_t>(array));
  if (location.volume != nullptr) return location;
  const std::scoped_lock lock(locating_);
  if (location.volume != nullptr) return location;
  const Volume& volume = *origins_[chunk].volume;
  location.data = volume.hdf5.extent(array_path(origins_[chunk].chunk, array));
  location.checksums = volume.hdf5.extent(checksums_path(origins_[chunk].chunk, array));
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
         array_path(origins_[chunk].chunk, array));
  }
}

void Database::read(std::size_t chunk, ChunkArray array, std::uint64_t offset,
                    std::span<std::byte> bytes) const {
  read_stored(chunk, array, offset, bytes);
  const std::uint64_t shift = origins_[chunk].letters_before;
  if (array != ChunkArray::kRecordBounds || shift == 0) return;
  for (std::uint64_t bound = 0; bytes.size() >= sizeof bound; bytes = bytes.subspan(sizeof bound)) {
    std::memcpy(&bound, bytes.data(), sizeof bound);
    bound += shift;
    std::memcpy(bytes.data(), &bound, sizeof bound);
  }
}

void Database::read_stored(std::size_t chunk, ChunkArray array, std::uint64_t offset,
                           std::span<std::byte> bytes) const {
  constexpr std::uint64_t kMostAtOnce = std::uint64_t{1} << 18;  // still in the cache when it is checked
  const Location& location = locate(chunk, array);
  if (offset > location.data.bytes || bytes.size() > location.data.bytes - offset) {
    fail(Fault::kDatabase, "{} is damaged: {} is too short", location.volume.load()->path.string(),
         array_path(origins_[chunk].chunk, array));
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

std::vector<TaxonId> Database::taxa(std::uint64_t ordinal) const {
  const std::size_t chunk = chunk_of_record(ordinal);
  if ((index_.chunks[chunk].features & kHasTaxa) == 0) return {};
  const auto [first, end] = bounds(ordinal, ChunkArray::kTaxonBounds);
  std::vector<TaxonId> taxa(end - first);
  read(chunk, ChunkArray::kTaxa, first * sizeof(TaxonId), std::as_writable_bytes(std::span(taxa)));
  return taxa;
}

bool Database::has_parsed_seqids(std::uint64_t ordinal) const {
  return (index_.chunks[chunk_of_record(ordinal)].features & kParsedSeqIds) != 0;
}

}  // namespace shardblast
