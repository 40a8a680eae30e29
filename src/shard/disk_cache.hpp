#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>

#include "kernels/backend.hpp"
#include "support/file.hpp"

namespace shardblast {

/// -stage_dir: a copy of a rank's slabs on local disk, made as each is first loaded. Its file has no name, so
/// it goes with the process however that ends.
class DiskCache {
 public:
  explicit DiskCache(const std::filesystem::path& folder);

  [[nodiscard]] bool has(std::size_t slab) const { return slabs_.contains(slab) && slabs_.at(slab).is_whole; }
  /// The same source, which also writes what it reads to the cache.
  kernels::SlabSource tee(std::size_t slab, kernels::SlabSource source);
  /// Once all of that source has been read.
  void keep(std::size_t slab) { slabs_.at(slab).is_whole = true; }
  /// Must be read in the same pieces as the first time.
  kernels::SlabSource source(std::size_t slab);

 private:
  struct CachedSlab {
    std::uint64_t offset;
    std::size_t bytes;
    std::size_t bounds;
    bool is_whole = false;
  };

  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

  std::filesystem::path folder_;
  File file_;
  std::uint64_t size_ = 0;
  std::map<std::size_t, CachedSlab> slabs_;
  std::mutex noting_;
  std::map<std::uint64_t, std::uint64_t> checksums_;  ///< by offset
};

}  // namespace shardblast
