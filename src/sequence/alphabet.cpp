#include "sequence/alphabet.hpp"

#include "support/fail.hpp"

namespace shardblast {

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

}  // namespace shardblast
