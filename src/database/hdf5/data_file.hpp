#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include "database/hdf5/hdf5.hpp"
#include "support/held_file.hpp"

namespace shardblast {

/// A file of chunks. Each -append adds one, so there may be thousands: only the large ones and a process's
/// first few keep HDF5's handle, which costs half a megabyte and a descriptor.
class DataFile {
 public:
  DataFile(std::filesystem::path path, std::uint64_t id, std::size_t chunks);
  DataFile(const DataFile&) = delete;
  DataFile& operator=(const DataFile&) = delete;
  ~DataFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// If not, look up all datasets at once, and then call close_hdf5().
  [[nodiscard]] bool may_keep_hdf5() const { return may_keep_hdf5_; }
  [[nodiscard]] const Hdf5File& hdf5() const { return hdf5_.value(); }
  void close_hdf5() { hdf5_.reset(); }

  /// Safe from many threads, and takes no lock.
  void read_at(std::uint64_t offset, std::span<std::byte> bytes) const { file_.read_at(offset, bytes); }

 private:
  std::filesystem::path path_;
  std::optional<Hdf5File> hdf5_;
  bool may_keep_hdf5_ = false;
  HeldFile file_;
};

}  // namespace shardblast
