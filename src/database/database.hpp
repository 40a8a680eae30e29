#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "database/format.hpp"
#include "database/index.hpp"
#include "kernels/scoring.hpp"
#include "support/file.hpp"

namespace shardblast {

/// Where a record's letters lie among all of the database's.
struct RecordSpan {
  std::uint64_t first_letter;
  std::uint64_t length;
};

/// An open database. Every byte that it returns has passed a checksum. Safe from many threads.
class Database {
 public:
  explicit Database(const std::filesystem::path& name);

  [[nodiscard]] const Index& index() const { return index_; }
  /// The index, and then the volumes.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }
  [[nodiscard]] const std::filesystem::path& file_of(std::size_t chunk) const {
    return volumes_.at(index_.chunks.at(chunk).volume).path;
  }

  /// Bytes of one of a chunk's arrays.
  void read(std::size_t chunk, ChunkArray array, std::uint64_t offset, std::span<std::byte> bytes) const;
  [[nodiscard]] std::uint64_t array_bytes(std::size_t chunk, ChunkArray array) const;

  template <class T>
  [[nodiscard]] std::vector<T> read_all(std::size_t chunk, ChunkArray array) const {
    std::vector<T> values(array_bytes(chunk, array) / sizeof(T));
    read(chunk, array, 0, std::as_writable_bytes(std::span(values)));
    return values;
  }

  [[nodiscard]] RecordSpan span_of(std::uint64_t ordinal) const;

  [[nodiscard]] std::string title(std::uint64_t ordinal) const;

 private:
  struct Volume {
    std::filesystem::path path;
    Hdf5File hdf5;
    File file;
  };
  /// Looked up on first use: a rank touches only its own shard.
  struct Location {
    std::atomic<const Volume*> volume = nullptr;
    Hdf5File::Extent data;
    Hdf5File::Extent checksums;
  };

  const Location& locate(std::size_t chunk, ChunkArray array) const;
  void read_blocks(std::size_t chunk, ChunkArray array, std::uint64_t offset,
                   std::span<std::byte> bytes) const;
  [[nodiscard]] std::size_t chunk_of_record(std::uint64_t ordinal) const;
  [[nodiscard]] std::array<std::uint64_t, 2> bounds(std::uint64_t ordinal, ChunkArray array) const;

  Index index_;
  std::vector<std::filesystem::path> files_;
  std::map<std::uint64_t, Volume> volumes_;
  mutable std::vector<std::array<Location, kChunkArrays.size()>> locations_;
  mutable std::mutex locating_;
};

}  // namespace shardblast
