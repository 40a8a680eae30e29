#include "sequence/zip_check.hpp"

#include <algorithm>
#include <cstring>

namespace shardblast {
namespace {

/// Of the end record, which a comment and a tape block's padding may follow.
constexpr std::size_t kRecordBytes = 22;
constexpr std::size_t kTailBytes = std::size_t{1} << 17;
/// A Zip64 file has two more records before it.
constexpr std::size_t kZip64Bytes = 76;

template <class Number>
std::uint64_t field(std::string_view record, std::size_t offset) {
  Number number = 0;
  std::memcpy(&number, record.data() + offset, sizeof number);
  return number;
}

}  // namespace

void ZipCheck::add(std::string_view stored) {
  tail_ += stored;
  if (tail_.size() > 2 * kTailBytes) tail_.erase(0, tail_.size() - kTailBytes);
}

bool ZipCheck::passes(std::uint64_t size, std::uint64_t members) const {
  const std::size_t at = tail_.rfind("PK\5\6");
  if (at == std::string::npos || tail_.size() - at < kRecordBytes) return false;
  const std::string_view record = std::string_view(tail_).substr(at);
  const std::uint64_t comment = field<std::uint16_t>(record, 20);
  if (record.find_first_not_of('\0', kRecordBytes + comment) != std::string_view::npos) return false;

  // A field that is full leaves its value to Zip64's records.
  const std::uint64_t listed = field<std::uint16_t>(record, 10);
  if (listed != UINT16_MAX && listed != (members & UINT16_MAX)) return false;
  const std::uint64_t list_bytes = field<std::uint32_t>(record, 12);
  const std::uint64_t list_start = field<std::uint32_t>(record, 16);
  const std::uint64_t unlisted = size - record.size() - list_start - list_bytes;
  return std::max(list_start, list_bytes) == UINT32_MAX || unlisted == 0 || unlisted == kZip64Bytes;
}

}  // namespace shardblast
