// ASN.1's basic encoding, as far as BLAST+'s databases use it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "database/blast/bytes.hpp"

namespace shardblast::blast {

class BerReader {
 public:
  /// Both must outlive it.
  BerReader(std::string_view bytes, std::string_view file) : bytes_(bytes, file) {}

  [[nodiscard]] bool is_done() const { return bytes_.rest().empty(); }
  std::int64_t integer();
  std::string_view text();
  void skip();

  /// Of a SEQUENCE OF: `read()` takes each item.
  void for_each_item(const auto& read) {
    const Scope scope = open(kSequence);
    while (!closes(scope)) read();
  }
  /// `read(number)` takes or skips the value of the alternative.
  void choice(const auto& read) {
    const auto tag = static_cast<std::uint8_t>(big_endian(bytes_.rest().substr(0, 1)));
    const Scope scope = open(kMember | (tag & kNumberBits));
    read(tag & kNumberBits);
    require(closes(scope));
  }
  /// Of a SEQUENCE, likewise.
  void for_each_member(const auto& read) {
    for_each_item([&] { choice(read); });
  }

  void require(bool holds) const { bytes_.require(holds, "its ASN.1 is malformed"); }

  static constexpr std::uint8_t kInteger = 0x02;
  static constexpr std::uint8_t kString = 0x1a;
  static constexpr std::uint8_t kSequence = 0x30;
  static constexpr std::uint8_t kMember = 0xa0;
  static constexpr std::uint8_t kNumberBits = 0x1f;

 private:
  /// How many bytes are left after it; unknown if two zeros end it.
  using Scope = std::optional<std::size_t>;

  std::optional<std::uint64_t> length();
  std::string_view primitive(std::uint8_t tag);
  Scope open(std::uint8_t tag);
  bool closes(Scope scope);

  ByteReader bytes_;
};

/// Each call appends one value.
class BerWriter {
 public:
  void integer(std::int64_t value);
  void text(std::string_view value);
  void sequence(const auto& write) { enclose(BerReader::kSequence, write); }
  /// Or an alternative.
  void member(int number, const auto& write) { enclose(BerReader::kMember | number, write); }
  void member_integer(int number, std::int64_t value) {
    member(number, [&] { integer(value); });
  }
  void member_text(int number, std::string_view value) {
    member(number, [&] { text(value); });
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  void enclose(int tag, const auto& write) {
    bytes_ += {static_cast<char>(tag), '\x80'};
    write();
    bytes_.append(2, '\0');
  }

  std::string bytes_;
};

}  // namespace shardblast::blast
