#include "output/markup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "output/titles.hpp"
#include "support/text.hpp"

namespace shardblast {

std::string xml_escaped(std::string_view raw) {
  // The last two are valid UTF-8, but not XML.
  constexpr auto kEscapes =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"&", "&amp;"},
                                                                    {"<", "&lt;"},
                                                                    {">", "&gt;"},
                                                                    {"\"", "&quot;"},
                                                                    {"'", "&apos;"},
                                                                    {"\uFFFE", "\uFFFD"},
                                                                    {"\uFFFF", "\uFFFD"}});
  const std::string valid = valid_utf8(one_line(raw));
  std::string text;
  for (std::string_view rest = valid; !rest.empty();) {
    const auto* escape =
        std::ranges::find_if(kEscapes, [&](const auto& pair) { return rest.starts_with(pair.first); });
    const bool is_plain = escape == kEscapes.end();
    text += is_plain ? rest.substr(0, 1) : escape->second;
    rest.remove_prefix(is_plain ? 1 : escape->first.size());
  }
  return text;
}

std::string html_escaped(std::string_view raw) {
  std::string text;
  for (const char c : raw) {
    if (c == '&' || c == '<' || c == '>') {
      text += c == '&' ? "&amp;" : (c == '<' ? "&lt;" : "&gt;");
    } else {
      text += c;
    }
  }
  return text;
}

std::string percent_encoded(std::string_view raw) {
  std::string text;
  for (const unsigned char c : raw) {
    const bool is_plain = std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-';
    text += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return text;
}

void add_document(std::string& text, std::string_view document, std::string_view separator, std::size_t count,
                  const std::function<std::string(std::size_t)>& item) {
  if (count == 0) {
    text += document;
    return;
  }
  // No user's text can end a line: a quote or a tag follows it.
  const std::size_t hole = document.rfind(fmt::format(" {}\n", kHole)) + 1;
  const std::size_t line_end = document.rfind('\n', hole);
  text += document.substr(0, line_end);
  for (std::size_t at = 0; at < count; ++at) {
    const std::string lines = item(at);
    if (at > 0) text += separator;
    for (const std::string_view line : split(lines, "\n"))
      text.append(document.substr(line_end, hole - line_end)).append(line);
  }
  text += document.substr(hole + kHole.size());
}

}  // namespace shardblast
