#include "shard/disk_cache.hpp"

#include <fcntl.h>

#include "support/checksum.hpp"
#include "support/fail.hpp"
#include "support/pending_file.hpp"

namespace shardblast {

DiskCache::DiskCache(const std::filesystem::path& folder)
    : folder_(folder),
      file_(PendingFile(folder / "shardblast-stage").path(), O_RDWR, Fault::kOutput,
            "the copy in -stage_dir " + folder.string()) {}

void DiskCache::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  file_.write_at(offset, bytes);
  const std::uint64_t sum = checksum(bytes);
  const std::scoped_lock lock(noting_);
  checksums_[offset] = sum;
}

void DiskCache::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  file_.read_at(offset, bytes);
  if (checksum(bytes) != checksums_.at(offset))
    fail(Fault::kDatabase, "the copy in -stage_dir {} is damaged", folder_.string());
}

kernels::SlabSource DiskCache::tee(std::size_t slab, kernels::SlabSource source) {
  const std::uint64_t start = size_;
  slabs_[slab] = {start, source.bytes, source.bounds.size()};
  size_ += source.bytes + source.bounds.size() * sizeof(std::uint32_t);
  write(start + source.bytes, std::as_bytes(std::span(source.bounds)));
  source.read = [this, start, read = std::move(source.read)](std::uint64_t offset,
                                                             std::span<std::uint8_t> bytes) {
    read(offset, bytes);
    write(start + offset, std::as_bytes(bytes));
  };
  return source;
}

kernels::SlabSource DiskCache::source(std::size_t slab) {
  const CachedSlab cached = slabs_.at(slab);
  kernels::SlabSource source{cached.bytes, std::vector<std::uint32_t>(cached.bounds),
                             [this, cached](std::uint64_t offset, std::span<std::uint8_t> bytes) {
                               read(cached.offset + offset, std::as_writable_bytes(bytes));
                             }};
  read(cached.offset + cached.bytes, std::as_writable_bytes(std::span(source.bounds)));
  return source;
}

}  // namespace shardblast
