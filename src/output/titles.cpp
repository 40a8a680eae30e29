#include "output/titles.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace shardblast {

std::string one_line(std::string_view text) {
  unsigned char least = ' ';
  for (const unsigned char c : text) least = std::min(least, c);
  if (least == ' ') return std::string(text);
  std::string line;
  line.reserve(text.size());
  for (const char c : text) line.append(c == '\t' ? 3 : 1, static_cast<unsigned char>(c) < ' ' ? ' ' : c);
  return line;
}

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string valid_utf8(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text;
  return nlohmann::json::parse(json_string(text)).get<std::string>();
}

}  // namespace shardblast
