#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sequence/gzip_check.hpp"
#include "sequence/zip_check.hpp"

struct archive;  // NOLINT(readability-identifier-naming): libarchive's

namespace shardblast {

/// The text in a file or pipe: plain, gzip, bzip2, xz, zstd or zip. "-" is standard input.
class Decompressor {
 public:
  Decompressor(const std::filesystem::path& path, std::string name);
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor();

  /// It lasts until the next call, and is empty at the end. A zip's members follow each other.
  std::string_view read();
  /// Whether more bytes come within this time.
  [[nodiscard]] bool is_ready(std::chrono::milliseconds patience) const;

  /// Of the stored bytes. A pipe has no size.
  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }

 private:
  void open();
  std::int64_t read_block();
  void next_member();
  void check(bool succeeded) const;
  void check_member_start(std::string_view text);
  void check_end();
  [[nodiscard]] bool is_zip() const;
  [[nodiscard]] bool is_gzip() const;

  std::string name_;
  std::vector<char> block_;
  int descriptor_;
  std::optional<std::uint64_t> size_;
  std::uint64_t position_ = 0;
  int read_error_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  GzipCheck gzip_;
  ZipCheck zip_;
  std::uint64_t members_ = 0;
  std::string member_;
  bool may_be_zip_ = true;
  bool has_ended_ = false;
  bool is_at_member_start_ = false;
  bool holds_records_ = false;
};

}  // namespace shardblast
