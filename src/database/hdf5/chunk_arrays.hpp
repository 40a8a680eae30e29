#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "database/hdf5/data_file.hpp"
#include "database/hdf5/format.hpp"
#include "database/hdf5/stored_index.hpp"

namespace shardblast {

/// The arrays of a database's chunks. Every byte that it returns has passed a checksum. Safe from many
/// threads, and without HDF5's one lock.
class ChunkArrays {
 public:
  /// The index must outlive it.
  ChunkArrays(const StoredName& name, const StoredIndex& index);

  [[nodiscard]] std::uint64_t bytes(std::size_t chunk, ChunkArray array) const;
  void read(std::size_t chunk, ChunkArray array, std::uint64_t offset, std::span<std::byte> bytes) const;

  template <class T>
  [[nodiscard]] std::vector<T> values(std::size_t chunk, ChunkArray array, std::uint64_t first,
                                      std::uint64_t count) const {
    std::vector<T> found(count);
    read(chunk, array, first * sizeof(T), std::as_writable_bytes(std::span(found)));
    return found;
  }

  /// Calls `take(number, bytes)` for each of the ranges, which ascend. Neighbours are read together.
  void read_each(std::size_t chunk, ChunkArray array, std::span<const ByteRange> ranges,
                 const std::function<void(std::size_t, std::span<const std::byte>)>& take) const;

  /// Checks all of a chunk against the index.
  void verify(std::size_t chunk) const;

 private:
  [[nodiscard]] const ArrayPlace& locate(std::size_t chunk, ChunkArray array) const {
    return file_of_chunk_.at(chunk)->place(chunk, array);
  }
  void read_pages(std::size_t chunk, ChunkArray array, std::uint64_t offset,
                  std::span<std::byte> bytes) const;
  void check_range(std::size_t chunk, ChunkArray array, ByteRange range) const;

  const StoredIndex& index_;
  std::deque<DataFile> files_;
  std::vector<const DataFile*> file_of_chunk_;
};

}  // namespace shardblast
