#pragma once

#include <future>
#include <memory>
#include <string_view>

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's

namespace shardblast {

/// libarchive ignores gzip's checksums, so zlib goes over the same bytes beside it.
class GzipCheck {
 public:
  GzipCheck();
  GzipCheck(const GzipCheck&) = delete;
  GzipCheck& operator=(const GzipCheck&) = delete;
  ~GzipCheck();

  /// The bytes must last until passes() is called, which must come before the next.
  void start(std::string_view stored) noexcept;
  /// Whether all so far are gzip streams that are whole or may go on.
  [[nodiscard]] bool passes();

 private:
  bool inflates(std::string_view stored);

  std::unique_ptr<z_stream_s> stream_;
  std::future<bool> checking_;
  bool passes_ = true;
};

}  // namespace shardblast
