// Reads ASN.1 values in text, a token at a time. It knows no types: callers take the fields that they know.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "sequence/text_input.hpp"

namespace shardblast {

class AsnReader {
 public:
  explicit AsnReader(const TextSource& source);

  /// Passes the next token if it is this word or mark.
  bool accept(std::string_view token);
  /// Of a list or a record in braces. Whatever `read` leaves of an element is skipped.
  void for_each_element(const std::function<void()>& read);
  /// A label, or the content of a string in either kind of quotes.
  std::string text();
  std::int64_t integer();
  double real();

  [[nodiscard]] bool is_at_list() const { return kind_ == Kind::kMark && token_ == "{"; }
  [[nodiscard]] bool is_at_end() const { return kind_ == Kind::kEnd; }
  [[noreturn]] void reject(std::string_view cause) const { input_.reject(input_.line(), cause); }

 private:
  enum class Kind { kWord, kMark, kString, kEnd };

  void advance();
  /// Passes the next byte; a line's end comes as '\n'.
  char take_byte();
  void read_string(char quote);
  void expect(std::string_view token);
  [[noreturn]] void reject_token(std::string_view expected) const;

  TextInput input_;
  Kind kind_ = Kind::kEnd;
  std::string token_;
};

}  // namespace shardblast
