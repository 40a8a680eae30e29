#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/file.hpp"

namespace shardblast {

struct ByteRange {
  std::uint64_t begin;
  std::uint64_t end;
};

/// A database's file, which stays readable when a rebuild removes its name. There may be thousands: once they
/// have a third of the descriptors that the process may open, a mapping holds each further one. Safe from
/// many threads, and takes no lock.
class HeldFile {
 public:
  explicit HeldFile(const std::filesystem::path& path);
  HeldFile(const HeldFile&) = delete;
  HeldFile& operator=(const HeldFile&) = delete;
  ~HeldFile();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// A range that does not lie in the file is an Error.
  void read_at(std::uint64_t offset, std::span<std::byte> bytes) const;
  [[nodiscard]] std::string read(ByteRange range) const;
  /// Calls `take(number, bytes)` for each. Neighbours that ascend are read together.
  void read_each(std::span<const ByteRange> ranges,
                 const std::function<void(std::size_t, std::string_view)>& take) const;

 private:
  void map();
  void check(ByteRange range) const;

  std::string name_;
  std::optional<File> file_;
  std::byte* mapping_ = nullptr;
  std::uint64_t size_ = 0;
};

}  // namespace shardblast
