// The numbers and strings of BLAST+'s binary files, which are big-endian unless said otherwise.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "support/fail.hpp"

namespace shardblast::blast {

[[noreturn]] inline void fail_damaged(std::string_view file, std::string_view cause) {
  fail(Fault::kDatabase, "{} is damaged: {}", file, cause);
}

inline std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const unsigned char byte : bytes) value = value << 8 | byte;
  return value;
}

inline void append_big_endian(std::string& bytes, std::uint64_t value, int size = 4) {
  while (size-- > 0) bytes += static_cast<char>(value >> 8 * size);
}

template <class T>
T little_endian(std::string_view bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

template <class T>
void append_little_endian(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Reads in order, and takes an early end for damage.
class ByteReader {
 public:
  /// Both must outlive it.
  ByteReader(std::string_view bytes, std::string_view file) : rest_(bytes), file_(file) {}

  std::string_view take(std::uint64_t count) {
    require(count <= rest_.size(), "it ends too soon");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  std::uint64_t number(int size = 4) { return big_endian(take(size)); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  void require(bool holds, std::string_view cause) const {
    if (!holds) fail_damaged(file_, cause);
  }

 private:
  std::string_view rest_;
  std::string_view file_;
};

}  // namespace shardblast::blast
