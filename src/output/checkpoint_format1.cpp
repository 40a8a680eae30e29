#include "output/checkpoint_format1.hpp"

#include <algorithm>
#include <fstream>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "output/tabular_columns.hpp"
#include "sequence/sequence_reader.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

/// The rest of the last line that starts with `start`, after any indentation.
std::optional<std::string> last_line(const std::filesystem::path& text, std::uint64_t bytes,
                                     std::string_view start) {
  std::optional<std::string> found;
  std::ifstream file(text, std::ios::binary);
  std::uint64_t read = 0;
  for (std::string line; read < bytes && std::getline(file, line); read += line.size() + 1) {
    const std::size_t indent = start.empty() ? 0 : std::min(line.find_first_not_of(' '), line.size());
    if (std::string_view(line).substr(indent).starts_with(start)) found = line.substr(indent + start.size());
  }
  return found;
}

std::string_view field(std::string_view row, std::string_view delimiter, std::size_t number) {
  for (; number > 0; --number) {
    const std::size_t end = row.find(delimiter);
    if (end == std::string_view::npos) return {};
    row.remove_prefix(end + delimiter.size());
  }
  return row.substr(0, row.find(delimiter));
}

/// Empty if no column names the query, or if quotes hide where it lies.
std::string query_of_row(std::string_view row, std::span<const std::string_view> outfmt) {
  std::string_view delimiter = outfmt.front() == "10" ? "," : "\t";
  auto words = outfmt.subspan(1);
  if (constexpr std::string_view kKeyword = "delim="; !words.empty() && words.front().starts_with(kKeyword)) {
    if (words.front() != kKeyword) delimiter = words.front().substr(kKeyword.size());
    words = words.subspan(1);
  }
  if (delimiter != "\t" && row.find('"') != std::string_view::npos) return {};
  const auto columns = choose_columns(words, [](std::string_view) {});
  const auto column = std::ranges::find_if(
      columns, [](const Column* each) { return each->name == "qseqid" || each->name.starts_with("qacc"); });
  return std::string(field(row, delimiter, static_cast<std::size_t>(column - columns.begin())));
}

/// Of queries with that name, the last before `claimed`; failing that, the first.
template <class NameOf>
std::uint64_t query_after(std::string_view name, const NameOf& name_of, const TextOrigin& origin,
                          std::uint64_t claimed) {
  std::optional<std::uint64_t> after;
  SequenceReader reader(origin.queries, origin.molecule, LetterCase::kDrop);
  std::vector<Letter> letters;
  for (std::uint64_t ordinal = 0; !name.empty() && (ordinal < claimed || !after) && reader.next_record();
       ++ordinal) {
    if (name_of(QueryReport{.ordinal = ordinal, .title = reader.title()}) == name) after = ordinal + 1;
    while (reader.read_letters(letters, 1 << 20) > 0) letters.clear();
  }
  return after.value_or(claimed);
}

}  // namespace

std::uint64_t query_after_text(const std::filesystem::path& text, std::uint64_t bytes,
                               const TextOrigin& origin, std::uint64_t claimed) {
  if (bytes == 0) return 0;
  const std::vector<std::string_view> outfmt = split(origin.outfmt);
  const auto after = [&](std::string_view start) { return last_line(text, bytes, start).value_or(""); };
  const auto number = [&](std::string_view words) {
    words.remove_prefix(std::min(words.find_first_of("0123456789"), words.size()));
    return to_number<std::uint64_t>(words.substr(0, words.find_first_not_of("0123456789"))).value_or(claimed);
  };
  const auto first_word = [](const QueryReport& query) {
    return std::string(field(query_title(query), " ", 0));
  };
  switch (to_number<int>(outfmt.at(0)).value_or(-1)) {
    case 0:
      return query_after(field(after("Query= "), " ", 0), first_word, origin, claimed);
    case 7:
      return query_after(field(after("# Query: "), " ", 0), first_word, origin, claimed);
    case 6:
    case 10:
      return query_after(query_of_row(after(""), outfmt), query_id, origin, claimed);
    case 5:
      return number(after("<Iteration_iter-num>"));
    case 15:
      return number(after("\"query_id\":"));
    case 17:
      return number(field(after(""), "\t", std::ranges::count(outfmt, "SR") > 0 ? 0 : 2));
    default:
      return claimed;
  }
}

}  // namespace shardblast
