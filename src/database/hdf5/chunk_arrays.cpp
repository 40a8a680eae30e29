#include "database/hdf5/chunk_arrays.hpp"

#include <algorithm>
#include <iterator>

#include "kernels/alphabet.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

/// Still in the cache when it is checked.
constexpr std::uint64_t kMostAtOnce = 256 * kPageBytes;

}  // namespace

ChunkArrays::ChunkArrays(const StoredName& name, const StoredIndex& index) : index_(index) {
  const std::vector<std::uint64_t>& ids = index.chunk_files;
  for (std::size_t first = 0, end = 0; first < ids.size(); first = end) {
    while (end < ids.size() && ids[end] == ids[first]) ++end;
    file_of_chunk_.resize(end, &files_.emplace_back(data_file_path(name, ids[first]), index, first, end));
  }
}

std::uint64_t ChunkArrays::bytes(std::size_t chunk, ChunkArray array) const {
  return locate(chunk, array).data.bytes;
}

/// Only an array's last page is short.
void ChunkArrays::read_pages(std::size_t chunk, ChunkArray array, std::uint64_t offset,
                             std::span<std::byte> bytes) const {
  const ArrayPlace& location = locate(chunk, array);
  const DataFile& file = *file_of_chunk_[chunk];
  file.read_at(location.data.offset + offset, bytes);
  std::vector<std::uint64_t> stored(divide_up(bytes.size(), kPageBytes));
  file.read_at(location.checksums.offset + offset / kPageBytes * sizeof(std::uint64_t),
               std::as_writable_bytes(std::span(stored)));
  if (stored != page_checksums(bytes))
    fail(Fault::kDatabase, "{} is damaged: {} fails its checksum", file.path().string(),
         array_path(chunk, array));
}

void ChunkArrays::check_range(std::size_t chunk, ChunkArray array, ByteRange range) const {
  if (range.begin <= range.end && range.end <= bytes(chunk, array)) return;
  fail(Fault::kDatabase, "{} is damaged: {} is too short", file_of_chunk_[chunk]->path().string(),
       array_path(chunk, array));
}

void ChunkArrays::read(std::size_t chunk, ChunkArray array, std::uint64_t offset,
                       std::span<std::byte> bytes) const {
  constexpr std::uint64_t kMostCopied = 8 * kPageBytes;
  check_range(chunk, array, {offset, offset + bytes.size()});
  const std::uint64_t total = locate(chunk, array).data.bytes;
  while (!bytes.empty()) {
    const std::uint64_t skipped = offset % kPageBytes;
    const std::uint64_t pages =
        std::min(round_up(skipped + bytes.size(), kPageBytes), total - offset + skipped);
    std::uint64_t size = 0;
    if (skipped == 0 && (pages == bytes.size() || pages > kMostCopied)) {
      size = std::min(kMostAtOnce, pages == bytes.size() ? pages : bytes.size() / kPageBytes * kPageBytes);
      read_pages(chunk, array, offset, bytes.first(size));
    } else {  // a small read, or a large one's first or last bytes
      std::array<std::byte, kMostCopied> buffer;
      const auto held = std::span(buffer).first(pages > kMostCopied ? kPageBytes : pages);
      read_pages(chunk, array, offset - skipped, held);
      size = std::min(bytes.size(), held.size() - skipped);
      std::ranges::copy(held.subspan(skipped, size), bytes.begin());
    }
    offset += size;
    bytes = bytes.subspan(size);
  }
}

void ChunkArrays::read_each(std::size_t chunk, ChunkArray array, std::span<const ByteRange> ranges,
                            const std::function<void(std::size_t, std::span<const std::byte>)>& take) const {
  constexpr std::uint64_t kWidestGap = 32 * kPageBytes;  // on a parallel file system, cheaper than a call
  std::vector<std::byte> buffer;
  for (std::size_t first = 0, next = 0; first < ranges.size(); first = next) {
    ByteRange joined = ranges[first];
    for (; next < ranges.size(); ++next) {
      const ByteRange& range = ranges[next];
      check_range(chunk, array, range);
      if (next > first && (range.begin < joined.begin || range.begin > joined.end + kWidestGap ||
                           range.end > joined.begin + kMostAtOnce))
        break;
      joined.end = std::max(joined.end, range.end);
    }
    if (next > first + 1) {  // whole pages take one read
      joined = {joined.begin / kPageBytes * kPageBytes,
                std::min(round_up(joined.end, kPageBytes), bytes(chunk, array))};
    }
    buffer.resize(joined.end - joined.begin);
    read(chunk, array, joined.begin, buffer);
    for (std::size_t at = first; at < next; ++at)
      take(at, std::span(buffer).subspan(ranges[at].begin - joined.begin, ranges[at].end - ranges[at].begin));
  }
}

void ChunkArrays::verify(std::size_t chunk) const {
  std::vector<std::byte> buffer(kMostAtOnce);
  std::vector<std::uint64_t> sums;
  for (const ChunkArray array : arrays_of(index_.molecule, index_.chunks[chunk].features)) {
    const std::uint64_t size = bytes(chunk, array);
    for (std::uint64_t offset = 0; offset < size; offset += kMostAtOnce) {
      const auto part = std::span(buffer).first(std::min(kMostAtOnce, size - offset));
      read(chunk, array, offset, part);
      std::ranges::copy(page_checksums(part), std::back_inserter(sums));
    }
  }
  if (checksum_of(sums) != index_.chunks[chunk].checksum) {
    fail(Fault::kDatabase, "{} is damaged: chunk {} is not the one that the index lists",
         file_of_chunk_[chunk]->path().string(), chunk);
  }
}

}  // namespace shardblast
