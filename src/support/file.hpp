#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "shardblast/error.hpp"

namespace shardblast {

/// An open file whose every failure is an Error of one kind that names it.
class File {
 public:
  /// `flags` are open(2)'s. Messages call the file `name`, or else by its path.
  File(const std::filesystem::path& path, int flags, Fault fault, std::string name = {});
  static File standard_output();
  /// From now on only standard_output() reaches it, and what libraries print there goes to standard error.
  static void set_aside_standard_output();
  /// A name that leads to standard_output().
  static std::filesystem::path standard_output_path();
  /// For reading and writing. It goes when it is closed, however the process ends.
  static File nameless(const std::filesystem::path& folder, std::string name);
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::uint64_t size() const;
  /// Safe from many threads.
  void read_at(std::uint64_t offset, std::span<std::byte> bytes) const;
  void write(std::string_view bytes) const;
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;
  /// The first `bytes`, in order.
  void read_in_pieces(std::uint64_t bytes, const std::function<void(std::string_view)>& take) const;
  void truncate(std::uint64_t bytes) const;
  /// Claims room on the disk, where the file system can, without changing the content.
  void reserve(std::uint64_t bytes) const;
  /// True only if this process now holds the lock.
  [[nodiscard]] bool lock_at_once() const;
  /// False only if another process holds the lock: many cluster file systems have none.
  [[nodiscard]] bool try_lock() const;
  void sync() const;
  void close();

 private:
  File(int descriptor, Fault fault, std::string name);
  void check(bool succeeded, std::string_view action) const;

  int descriptor_;
  Fault fault_;
  std::string name_;
};

}  // namespace shardblast
