// Values in ASN.1's text notation, as NCBI writes them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace shardblast {

class TextInput;

namespace asn {

/// A value is not what its reader needs. Only the caller knows which file it is from.
struct Mismatch : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Text does not tell kFields from kList, so both are read as kList.
enum class Kind { kWord, kInteger, kReal, kString, kHex, kNamed, kFields, kList };

// NOLINTNEXTLINE(misc-no-recursion)
struct Value {
  Kind kind = Kind::kWord;
  std::string text;          ///< a scalar's, or the name of a field or a choice
  std::vector<Value> items;  ///< those within braces, or the one that is named

  /// The choice or field of this name, or null. Blanks join names to a path.
  [[nodiscard]] const Value* find(std::string_view path) const;
  [[nodiscard]] const Value& at(std::string_view path) const;
  /// Those of an optional list.
  [[nodiscard]] std::span<const Value> list(std::string_view path) const;
  [[nodiscard]] const Value& item(std::size_t number) const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] double real() const;

  void add(Value value) { items.push_back(std::move(value)); }
};

Value word(std::string_view text);
Value boolean(bool value);
Value integer(std::int64_t value);
inline Value count(std::uint64_t value) { return integer(static_cast<std::int64_t>(value)); }
Value real(double value);
Value string(std::string text);
Value named(std::string_view path, Value value);

template <class... Values>
Value braces(Kind kind, Values&&... items) {
  Value value{kind};
  (value.add(std::forward<Values>(items)), ...);
  return value;
}
template <class... Values>
Value fields(Values&&... items) {
  return braces(Kind::kFields, std::forward<Values>(items)...);
}
template <class... Values>
Value list(Values&&... items) {
  return braces(Kind::kList, std::forward<Values>(items)...);
}

/// Without a last line end.
std::string print(const Value& value);

/// The next `type ::= value`, or nothing at the end.
std::optional<Value> read(TextInput& input, std::string_view type);

}  // namespace asn
}  // namespace shardblast
