#include "database/blast/ber.hpp"

#include <bit>

namespace shardblast::blast {
namespace {

constexpr std::uint64_t kLongForm = 0x80;
constexpr std::string_view kEnd("\0\0", 2);

}  // namespace

std::optional<std::uint64_t> BerReader::length() {
  const std::uint64_t first = bytes_.number(1);
  if (first == kLongForm) return std::nullopt;
  require(first <= kLongForm + 4);
  const std::uint64_t size = first < kLongForm ? first : bytes_.number(static_cast<int>(first - kLongForm));
  require(size <= bytes_.rest().size());
  return size;
}

std::string_view BerReader::primitive(std::uint8_t tag) {
  require(bytes_.number(1) == tag);
  const std::optional<std::uint64_t> size = length();
  require(size.has_value());
  return bytes_.take(size.value_or(0));
}

BerReader::Scope BerReader::open(std::uint8_t tag) {
  require(bytes_.number(1) == tag);
  const std::optional<std::uint64_t> size = length();
  return size ? Scope(bytes_.rest().size() - *size) : std::nullopt;
}

bool BerReader::closes(Scope scope) {
  if (scope) {
    require(bytes_.rest().size() >= *scope);
    return bytes_.rest().size() == *scope;
  }
  if (!bytes_.rest().starts_with(kEnd)) return false;
  bytes_.take(kEnd.size());
  return true;
}

std::int64_t BerReader::integer() {
  const std::string_view digits = primitive(kInteger);
  require(!digits.empty() && digits.size() <= sizeof(std::int64_t));
  const std::size_t unused = 64 - 8 * digits.size();
  return static_cast<std::int64_t>(big_endian(digits) << unused) >> unused;
}

std::string_view BerReader::text() { return primitive(kString); }

void BerReader::skip() {
  for (std::uint64_t depth = 0;;) {
    if (depth > 0 && closes(std::nullopt)) {
      --depth;
    } else {
      bytes_.take(1);
      const std::optional<std::uint64_t> size = length();
      bytes_.take(size.value_or(0));
      depth += size ? 0 : 1;
    }
    if (depth == 0) return;
  }
}

void BerWriter::integer(std::int64_t value) {
  const auto size =
      static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value < 0 ? ~value : value)) / 8 + 1);
  bytes_ += {BerReader::kInteger, static_cast<char>(size)};
  append_big_endian(bytes_, value, size);
}

void BerWriter::text(std::string_view value) {
  bytes_ += BerReader::kString;
  const auto size = static_cast<int>((std::bit_width(value.size()) + 7) / 8);
  if (value.size() >= kLongForm) bytes_ += static_cast<char>(kLongForm + size);
  append_big_endian(bytes_, value.size(), value.size() >= kLongForm ? size : 1);
  bytes_ += value;
}

}  // namespace shardblast::blast
