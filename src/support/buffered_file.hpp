#pragma once

#include <fcntl.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/file.hpp"

namespace shardblast {

/// Fills an empty file from many small pieces.
class BufferedFile {
 public:
  /// Messages call it `name`.
  BufferedFile(const std::filesystem::path& path, std::string name)
      : file_(path, O_RDWR, Fault::kOutput, std::move(name)) {}
  explicit BufferedFile(File file) : file_(std::move(file)) {}

  [[nodiscard]] std::uint64_t size() const { return written_ + buffer_.size(); }

  void write(std::string_view bytes) {
    constexpr std::size_t kMostHeld = 1 << 20;
    if (buffer_.size() + bytes.size() > kMostHeld) flush();
    if (bytes.size() > kMostHeld) return pass(bytes);
    buffer_ += bytes;
  }

  /// Whatever is written after this comes after all that is in the file.
  const File& flush() {
    pass(buffer_);
    buffer_.clear();
    return file_;
  }

  void close() {
    flush();
    file_.close();
  }

 private:
  void pass(std::string_view bytes) {
    file_.write(bytes);
    written_ += bytes.size();
  }

  File file_;
  std::string buffer_;
  std::uint64_t written_ = 0;
};

}  // namespace shardblast
