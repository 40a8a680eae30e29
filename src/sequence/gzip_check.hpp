#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace shardblast {

/// libarchive ignores gzip's checksum. This compares it where the file is one stream, and so ends with it.
class GzipCheck {
 public:
  void add_stored(std::string_view bytes);
  void add_text(std::string_view text);
  [[nodiscard]] bool fails() const;

 private:
  std::string tail_;
  int streams_ = 0;
  std::uint64_t checksum_ = 0;
};

}  // namespace shardblast
