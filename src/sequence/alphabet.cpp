#include "sequence/alphabet.hpp"

#include "support/fail.hpp"

#include <algorithm>

namespace shardblast {
namespace {
constexpr std::array<Letter, 15> kComplements{3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 13, 12, 11, 10, 14};
}  // namespace

std::vector<Letter> encode(std::string_view text, std::string_view symbols) {
  std::vector<Letter> letters;
  letters.reserve(text.size());
  for (const char symbol : text) {
    const std::size_t code = symbols.find(symbol);
    if (code == std::string_view::npos) fail(Fault::kInput, "'{}' is not one of {}", symbol, symbols);
    letters.push_back(static_cast<Letter>(code));
  }
  return letters;
}

std::string decode(Letters letters, std::string_view symbols) {
  std::string text;
  text.reserve(letters.size());
  for (const Letter letter : letters) text.push_back(symbols.at(letter));
  return text;
}

std::vector<Letter> reverse_complement(Letters bases) {
  std::vector<Letter> other(bases.size());
  std::ranges::transform(bases, other.rbegin(), [](Letter base) { return kComplements[base]; });
  return other;
}

void reverse_complement(std::string& row) {
  std::ranges::reverse(row);
  for (char& symbol : row)
    symbol = symbol == '-' ? symbol : kBaseSymbols[kComplements[kBaseSymbols.find(symbol)]];
}

void mask(std::span<Letter> letters, const std::vector<Interval>& regions, Letter replacement) {
  for (const auto& [begin, end] : regions)
    std::ranges::fill(letters.subspan(begin, end - begin), replacement);
}

}  // namespace shardblast
