// The little of HDF5 that the format needs, checked and safe from any thread.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "shardblast/error.hpp"

namespace shardblast {

class Hdf5File {
 public:
  static Hdf5File open(const std::filesystem::path& path);
  /// Messages call the file `name`.
  static Hdf5File create(const std::filesystem::path& path, std::string name);
  Hdf5File(Hdf5File&& other) noexcept;
  Hdf5File& operator=(Hdf5File&&) = delete;
  ~Hdf5File();

  /// Attributes of the root group.
  void set_number(const char* attribute, std::uint64_t value);
  void set_text(const char* attribute, const std::string& value);
  [[nodiscard]] bool has_attribute(const char* attribute) const;
  [[nodiscard]] std::uint64_t number(const char* attribute) const;
  [[nodiscard]] std::string text(const char* attribute) const;

  /// A contiguous dataset of little-endian unsigned integers, each `width` bytes. Groups are made as needed.
  void write(const std::string& dataset, std::span<const std::byte> bytes, std::size_t width);
  [[nodiscard]] bool has(const std::string& dataset) const;
  [[nodiscard]] std::vector<std::uint64_t> numbers(const std::string& dataset) const;

  /// Where a contiguous dataset lies, so that many threads can read it at once without the library.
  struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
  };
  [[nodiscard]] Extent extent(const std::string& dataset) const;

  void close();

 private:
  class Handle;
  Hdf5File(std::string name, Fault fault) : name_(std::move(name)), fault_(fault) {}
  std::int64_t check(std::int64_t status) const;
  [[nodiscard]] Handle own(std::int64_t id) const;
  [[nodiscard]] Handle access_properties() const;
  void set_attribute(const char* attribute, std::int64_t type, const void* value);

  std::int64_t id_ = -1;
  std::string name_;
  Fault fault_;
};

}  // namespace shardblast
