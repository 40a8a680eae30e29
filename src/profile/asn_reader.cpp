#include "profile/asn_reader.hpp"

#include <fmt/format.h>

#include <cctype>
#include <utility>

#include "sequence/sequence_reader.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

bool is_in_word(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 ||
         std::string_view("-+.:=").find(byte) != std::string_view::npos;
}

}  // namespace

AsnReader::AsnReader(const TextSource& source) : input_(source) { advance(); }

char AsnReader::take_byte() {
  const char byte = input_.ahead().front();
  if (!TextInput::ends_line(byte)) {
    input_.skip(1);
    return byte;
  }
  input_.skip_line_end();
  return '\n';
}

/// A string goes on over lines, and has its quote twice for once.
void AsnReader::read_string(char quote) {
  kind_ = Kind::kString;
  while (true) {
    if (input_.ahead().empty()) reject("the file ends within a string");
    if (token_.size() > kLongestHeader) reject("a string does not end");
    const char byte = take_byte();
    if (byte == quote && !input_.ahead().starts_with(quote)) break;
    if (byte == quote) input_.skip(1);
    if (byte != '\n') token_ += byte;
  }
  if (quote == '\'' && input_.ahead().starts_with('H')) input_.skip(1);
}

void AsnReader::advance() {
  constexpr std::size_t kLongestWord = 256;
  token_.clear();
  kind_ = Kind::kEnd;
  while (kind_ == Kind::kEnd && !input_.ahead().empty()) {
    const char byte = take_byte();
    if (byte == '-' && input_.ahead().starts_with('-')) {
      input_.take_line(nullptr, kLongestHeader);
    } else if (byte == '"' || byte == '\'') {
      read_string(byte);
    } else if (std::isspace(static_cast<unsigned char>(byte)) == 0) {
      token_ += byte;
      kind_ = is_in_word(byte) ? Kind::kWord : Kind::kMark;
    }
  }
  while (kind_ == Kind::kWord && token_.size() < kLongestWord && !input_.ahead().empty() &&
         is_in_word(input_.ahead().front()))
    token_ += take_byte();
}

void AsnReader::reject_token(std::string_view expected) const {
  if (is_at_end()) reject(fmt::format("the file ends where {} is expected", expected));
  if (kind_ == Kind::kString || std::isprint(static_cast<unsigned char>(token_.front())) == 0)
    reject(fmt::format("{} is expected", expected));
  reject(fmt::format("{} is expected, not '{}'", expected, token_));
}

bool AsnReader::accept(std::string_view token) {
  if (kind_ == Kind::kString || token_ != token) return false;
  advance();
  return true;
}

void AsnReader::expect(std::string_view token) {
  if (!accept(token)) reject_token(fmt::format("'{}'", token));
}

void AsnReader::for_each_element(const std::function<void()>& read) {
  expect("{");
  if (accept("}")) return;
  do {
    read();
    for (std::uint64_t depth = 0; !is_at_end(); advance()) {
      if (kind_ != Kind::kMark) continue;
      if (depth == 0 && token_ != "{") break;
      depth += static_cast<int>(token_ == "{") - static_cast<int>(token_ == "}");
    }
  } while (accept(","));
  expect("}");
}

std::string AsnReader::text() {
  if (kind_ != Kind::kWord && kind_ != Kind::kString) reject_token("a name or a string");
  std::string token = std::move(token_);
  advance();
  return token;
}

std::int64_t AsnReader::integer() {
  const std::optional<std::int64_t> value = to_number<std::int64_t>(token_);
  if (!value) reject_token("a whole number");
  advance();
  return *value;
}

double AsnReader::real() {
  std::string number;
  if (accept("{")) {
    const std::string mantissa = text();
    for (const std::string_view token : {",", "10", ","}) expect(token);
    number = fmt::format("{}e{}", mantissa, integer());
    expect("}");
  } else {
    number = text();
  }
  const std::optional<double> value = to_number<double>(number);
  if (!value) reject("a real number is expected");
  return *value;
}

}  // namespace shardblast
