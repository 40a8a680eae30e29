#include "output/numbers.hpp"

#include <array>
#include <charconv>
#include <cstdint>

namespace shardblast {
namespace {

/// Several times faster than fmt.
std::string printed(double number, std::chars_format format, int decimals) {
  std::array<char, 400> text;  // for the largest double
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, format, decimals).ptr};
}

std::string with_exponent(double number, int decimals) {
  return printed(number, std::chars_format::scientific, decimals);
}

std::string padded_to(std::size_t width, std::string text) {
  if (text.size() < width) text.insert(0, width - text.size(), ' ');
  return text;
}

}  // namespace

std::string with_decimals(double number, int decimals) {
  return printed(number, std::chars_format::fixed, decimals);
}

std::string format_evalue(double evalue) {
  if (reported_evalue(evalue) == 0) return "0.0";
  if (evalue < 0.0009) return with_exponent(evalue, 2);
  if (evalue < 0.1) return with_decimals(evalue, 3);
  if (evalue < 1) return with_decimals(evalue, 2);
  return with_decimals(evalue, evalue < 10 ? 1 : 0);
}

std::string format_short_evalue(double evalue) {
  return reported_evalue(evalue) > 0 && evalue < 0.0009 ? with_exponent(evalue, 0) : format_evalue(evalue);
}

std::string format_bit_score(double bits) {
  if (bits > 99999) return with_exponent(bits, 3);
  return bits > 99.9 ? padded_to(3, std::to_string(static_cast<std::int64_t>(bits)))
                     : padded_to(4, with_decimals(bits, 1));
}

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

}  // namespace shardblast
