#include <fmt/format.h>

#include <cctype>

#include "output/asn1.hpp"
#include "sequence/text_input.hpp"

namespace shardblast::asn {
namespace {

class Parser {
 public:
  explicit Parser(TextInput& input) : input_(input) {}

  /// Passes blanks, and gives the byte after them: 0 at the end.
  char peek() {
    for (std::string_view bytes; !(bytes = input_.ahead()).empty();) {
      if (TextInput::ends_line(bytes.front())) {
        input_.skip_line_end();
      } else if (bytes.front() == ' ' || bytes.front() == '\t') {
        input_.skip(1);
      } else {
        return bytes.front();
      }
    }
    return 0;
  }

  bool take(std::string_view token) {
    peek();
    const bool is_next = input_.ahead(token.size()).starts_with(token);
    if (is_next) input_.skip(token.size());
    return is_next;
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  Value value(int depth) {
    constexpr int kDeepest = 64;
    if (depth > kDeepest) input_.reject(input_.line(), "the values are nested too deeply");
    if (take("\"")) return {Kind::kString, quoted('"')};
    if (take("'")) {
      Value hex{Kind::kHex, quoted('\'')};
      require(take("H"));
      return hex;
    }
    if (take("{")) {
      Value braces{Kind::kList};
      while (!take("}")) {
        require(braces.items.empty() || take(","));
        braces.add(value(depth + 1));
      }
      return braces;
    }
    Value scalar{Kind::kWord, word()};
    if (peek() == ',' || peek() == '}') return scalar;
    scalar.kind = Kind::kNamed;
    scalar.add(value(depth + 1));
    return scalar;
  }

 private:
  void require(bool holds) {
    if (!holds)
      input_.reject(input_.line(), input_.ahead().empty() ? "the file is truncated" : "this is not ASN.1");
  }

  std::string word() {
    std::string text;
    for (std::string_view bytes; !(bytes = input_.ahead()).empty(); input_.skip(1)) {
      const char c = bytes.front();
      if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '-' && c != '.' && c != '+') break;
      text += c;
    }
    require(!text.empty());
    return text;
  }

  /// After its opening quote. Line ends within it mean nothing, and two quotes are one.
  std::string quoted(char quote) {
    for (std::string text;;) {
      const std::string_view bytes = input_.ahead(2);
      require(!bytes.empty());
      if (TextInput::ends_line(bytes.front())) {
        input_.skip_line_end();
        continue;
      }
      const bool is_doubled = bytes.front() == quote && bytes.substr(1).starts_with(quote);
      input_.skip(is_doubled ? 2 : 1);
      if (bytes.front() == quote && !is_doubled) return text;
      text += bytes.front();
    }
  }

  TextInput& input_;
};

}  // namespace

std::optional<Value> read(TextInput& input, std::string_view type) {
  Parser parser(input);
  parser.peek();
  if (input.ahead().empty()) return std::nullopt;
  if (!parser.take(type) || !parser.take("::="))
    input.reject(input.line(), fmt::format("it does not start with '{} ::='", type));
  return parser.value(0);
}

}  // namespace shardblast::asn
