#include "sequence/word_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace shardblast {
namespace {

constexpr std::size_t kLongestLine = 1 << 20;
constexpr std::string_view kWordBlanks = " \t\v\f";
constexpr auto kUnseenBlanks = std::to_array<std::string_view>({"\xEF\xBB\xBF", "\xC2\xA0", "\x1A"});

void clean(std::string& text, const TextInput& input, std::uint64_t line) {
  if (std::ranges::all_of(text, [](char byte) { return byte == '\t' || (byte >= ' ' && byte <= '~'); }))
    return;
  if (text.find('\0') != std::string::npos)
    input.reject(
        line, "it holds a NUL byte: the file's encoding is UTF-16, or it is not text; save it as UTF-8 text");
  for (const std::string_view blank : kUnseenBlanks) {
    for (std::size_t at = 0; (at = text.find(blank, at)) != std::string::npos;)
      text.replace(at, blank.size(), 1, ' ');
  }
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kWordBlanks)));
  return text.substr(0, text.find_last_not_of(kWordBlanks) + 1);
}

}  // namespace

void for_each_line(const std::filesystem::path& path, std::string_view expected,
                   const std::function<bool(std::string_view)>& visit) {
  TextInput input(path);
  for (std::string line; !input.ahead().empty(); line.clear()) {
    const std::uint64_t number = input.line();
    input.take_line(&line, kLongestLine);
    clean(line, input, number);
    const std::string_view content = trimmed(line);
    if (content.empty() || content.starts_with('#') || visit(line)) continue;
    input.reject(number, fmt::format("a line must be {}, not {}", expected, shown(line)));
  }
}

void for_each_word_line(const std::filesystem::path& path, std::string_view expected,
                        const std::function<bool(const std::vector<std::string_view>&)>& visit,
                        std::string_view separators) {
  for_each_line(path, expected, [&](std::string_view line) {
    const std::vector<std::string_view> words = split(line, separators);
    return words.empty() || visit(words);
  });
}

void for_each_word(TextInput& input, const std::function<void(std::string_view, std::uint64_t)>& visit) {
  const auto ends_word = [](char byte) { return byte == ' ' || byte == '\t' || TextInput::ends_line(byte); };
  for (std::string text; !input.ahead().empty();) {
    const std::string_view bytes = input.ahead();
    const auto size = static_cast<std::size_t>(std::ranges::find_if(bytes, ends_word) - bytes.begin());
    text += bytes.substr(0, size);
    input.skip(size);
    if (text.size() > kLongestLine)
      input.reject(
          input.line(),
          fmt::format("a word is longer than {} bytes; put blanks or line ends between them", kLongestLine));
    if (size == bytes.size() && !input.ahead().empty()) continue;
    clean(text, input, input.line());
    bool is_comment = false;
    for (const std::string_view word : split(text, kWordBlanks)) {
      is_comment = is_comment || word.starts_with('#');
      if (!is_comment) visit(word, input.line());
    }
    text.clear();
    if (input.ahead().empty()) break;
    if (is_comment || TextInput::ends_line(input.ahead().front())) {
      input.take_line(nullptr, kLongestLine);
    } else {
      input.skip(1);
    }
  }
}

std::vector<std::string_view> split_cells(std::string_view line, char separator) {
  if (separator == ' ') line = trimmed(line);
  const auto is_separator = [&](char byte) {
    return byte == separator || (separator == ' ' && byte == '\t');
  };
  std::vector<std::string_view> cells;
  while (true) {
    const std::size_t start = line.find_first_not_of(' ');
    const bool is_quoted = start != std::string_view::npos && line[start] == '"';
    const std::size_t closing = is_quoted ? line.find('"', start + 1) : std::string_view::npos;
    const auto* const end = std::find_if(line.begin() + (closing == std::string_view::npos ? 0 : closing),
                                         line.end(), is_separator);
    cells.push_back(trimmed(unquoted(trimmed({line.begin(), end}))));
    if (end == line.end()) return cells;
    line = {end + 1, line.end()};
    if (separator == ' ') line = trimmed(line);
  }
}

std::string_view unquoted(std::string_view word) {
  const bool is_quoted = word.size() >= 2 && (word.front() == '"' || word.front() == '\'') &&
                         word.find(word.front(), 1) == word.size() - 1;
  return is_quoted ? word.substr(1, word.size() - 2) : word;
}

std::string shown(std::string_view text) {
  constexpr std::size_t kMostShown = 80;
  std::string visible = "'";
  for (const char byte : text.substr(0, kMostShown)) {
    if (byte >= ' ' && byte <= '~') {
      visible += byte;
    } else {
      visible += byte == '\t' ? "\\t" : fmt::format("\\x{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return visible + (text.size() > kMostShown ? "...'" : "'");
}

}  // namespace shardblast
