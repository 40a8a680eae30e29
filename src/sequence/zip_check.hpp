#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace shardblast {

/// libarchive passes over a zip's damaged members and whatever follows its end. Its last record shows that.
class ZipCheck {
 public:
  void add(std::string_view stored);
  /// Whether the bytes so far, `size` in all, are one zip of so many members.
  [[nodiscard]] bool passes(std::uint64_t size, std::uint64_t members) const;

 private:
  std::string tail_;
};

}  // namespace shardblast
