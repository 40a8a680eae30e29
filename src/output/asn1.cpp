#include "output/asn1.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "support/text.hpp"

namespace shardblast::asn {
namespace {

/// As { digits, 10, exponent }.
std::string print_real(std::string_view decimal) {
  const std::size_t mark = std::min(decimal.find('e'), decimal.size());
  std::string digits(decimal.substr(0, mark));
  int exponent = mark < decimal.size() ? to_number<int>(decimal.substr(mark + 1)).value_or(0) : 0;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<int>(digits.size() - point);
  }
  std::int64_t number = to_number<std::int64_t>(digits).value_or(0);
  for (; number != 0 && number % 10 == 0; number /= 10) ++exponent;
  return fmt::format("{{ {}, 10, {} }}", number, exponent);
}

// NOLINTNEXTLINE(misc-no-recursion)
void append(std::string& text, const Value& value, std::size_t indent) {
  if (value.kind == Kind::kNamed) {
    text.append(value.text).push_back(' ');
    append(text, value.items.front(), indent);
  } else if (value.kind == Kind::kString) {
    text += '"';
    for (const char c : value.text) text.append(c == '"' ? 2 : 1, c);
    text += '"';
  } else if (value.kind == Kind::kFields || value.kind == Kind::kList) {
    text += '{';
    for (const Value& item : value.items) {
      text.append(&item == value.items.data() ? "\n" : ",\n").append(indent + 2, ' ');
      append(text, item, indent + 2);
    }
    text.append("\n").append(indent, ' ').push_back('}');
  } else {
    text += value.kind == Kind::kReal ? print_real(value.text) : value.text;
  }
}

}  // namespace

const Value* Value::find(std::string_view path) const {
  const Value* value = this;
  for (const std::string_view name : split(path)) {
    const std::span<const Value> choices =
        value->kind == Kind::kNamed ? std::span(value, 1) : std::span(value->items);
    const auto found = std::ranges::find_if(
        choices, [&](const Value& choice) { return choice.kind == Kind::kNamed && choice.text == name; });
    if (found == choices.end()) return nullptr;
    value = &found->items.front();
  }
  return value;
}

const Value& Value::at(std::string_view path) const {
  if (const Value* value = find(path)) return *value;
  throw Mismatch(fmt::format("'{}' is missing", path));
}

std::span<const Value> Value::list(std::string_view path) const {
  const Value* value = find(path);
  return value != nullptr ? std::span(value->items) : std::span<const Value>();
}

const Value& Value::item(std::size_t number) const {
  if (number >= items.size()) throw Mismatch("a list is too short");
  return items[number];
}

std::int64_t Value::integer() const {
  if (const auto number = to_number<std::int64_t>(text)) return *number;
  throw Mismatch(fmt::format("'{:.40}' is no whole number", text));
}

double Value::real() const {
  if (items.size() == 3 && items[1].text != "10") throw Mismatch("a number is not in base 10");
  const std::string decimal = items.size() == 3 ? fmt::format("{}e{}", items[0].text, items[2].text) : text;
  char* end = nullptr;
  const double number = std::strtod(decimal.c_str(), &end);  // from_chars() refuses the least E-values
  if (decimal.empty() || *end != '\0' || !std::isfinite(number))
    throw Mismatch(fmt::format("'{:.40}' is no number", decimal));
  return number;
}

Value word(std::string_view text) { return {Kind::kWord, std::string(text)}; }
Value boolean(bool value) { return word(value ? "TRUE" : "FALSE"); }
Value integer(std::int64_t value) { return {Kind::kInteger, std::to_string(value)}; }
Value real(double value) { return {Kind::kReal, fmt::format("{}", value)}; }
Value string(std::string text) { return {Kind::kString, std::move(text)}; }

Value named(std::string_view path, Value value) {
  const std::vector<std::string_view> names = split(path);
  for (std::size_t at = names.size(); at-- > 0;) {
    Value outer{Kind::kNamed, std::string(names[at])};
    outer.add(std::move(value));
    value = std::move(outer);
  }
  return value;
}

std::string print(const Value& value) {
  std::string text;
  append(text, value, 0);
  return text;
}

}  // namespace shardblast::asn
