#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "database/hdf5/format.hpp"
#include "database/hdf5/stored_index.hpp"
#include "support/held_file.hpp"
#include "support/lazy.hpp"

namespace shardblast {

/// Where an array of a chunk lies in its file.
struct ArrayPlace {
  Hdf5File::Extent data;
  Hdf5File::Extent checksums;
};

/// Asks HDF5, which takes several small reads under its one lock.
ArrayPlace find_array(const Hdf5File& file, std::size_t chunk, ChunkArray array);
/// Lists the places of the arrays of these chunks, in order, so that readers need not ask.
void write_places(Hdf5File& file, std::span<const ArrayPlace> places);

/// A file of chunks. Each -append adds one, so there may be thousands: only a large one without a list of
/// places keeps HDF5's handle, which costs half a megabyte and a descriptor.
class DataFile {
 public:
  /// The index must outlive it.
  DataFile(std::filesystem::path path, const StoredIndex& index, std::size_t first_chunk,
           std::size_t end_chunk);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const ArrayPlace& place(std::size_t chunk, ChunkArray array) const;

  /// Safe from many threads, and takes no lock.
  void read_at(std::uint64_t offset, std::span<std::byte> bytes) const { file_.read_at(offset, bytes); }

 private:
  using Places = std::array<ArrayPlace, kChunkArrays.size()>;

  std::filesystem::path path_;
  const StoredIndex& index_;
  std::size_t first_chunk_;
  std::vector<Lazy<Places>> places_;
  std::optional<Hdf5File> hdf5_;
  HeldFile file_;
};

}  // namespace shardblast
