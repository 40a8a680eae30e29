#include "output/titles.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sequence/alphabet.hpp"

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

std::string valid_utf8(const std::string& text) {
  using nlohmann::json;
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
}

std::string numbered_query(std::uint64_t ordinal) { return "Query_" + std::to_string(ordinal + 1); }

std::string query_title(const QueryReport& query) {
  return one_line(std::string_view(query.title).substr(0, query.title.find_first_of("\t\1")));
}

std::string query_id(const QueryReport& query) {
  const std::string_view id = identifier(query.title);
  return id.empty() ? numbered_query(query.ordinal) : one_line(id);
}

}  // namespace shardblast
