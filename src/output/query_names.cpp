#include "output/query_names.hpp"

#include <fmt/format.h>

#include "output/titles.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast {

QueryNames name_query(const SearchSummary& search, const QueryReport& query) {
  QueryNames names{.defline = query_title(query), .id = numbered_query(query.ordinal)};
  const std::string word = query_id(query);
  if (!search.inputs.parses_deflines || identifier(query.title).empty()) {
    names.seqid = names.acc = names.accver = word;
    names.title = names.defline;
    return names;
  }
  const SeqId& id = names.parsed.emplace(parse_seq_id(word, search.query_molecule()));
  names.seqid = id.text;
  names.acc = id.accession;
  names.accver = names.id = id.versioned;
  if (!id.gi.empty()) names.gi = id.gi;
  if (const std::size_t rest = names.defline.find_first_not_of(' ', word.size()); rest != std::string::npos)
    names.title = names.defline.substr(rest);
  names.defline = names.title.empty() ? names.id : fmt::format("{} {}", names.id, names.title);
  return names;
}

std::string numbered_query(std::uint64_t ordinal) { return fmt::format("Query_{}", ordinal + 1); }

std::string query_title(const QueryReport& query) {
  return one_line(std::string_view(query.title).substr(0, query.title.find_first_of("\t\1")));
}

std::string query_id(const QueryReport& query) {
  const std::string_view id = identifier(query.title);
  return id.empty() ? numbered_query(query.ordinal) : one_line(id);
}

}  // namespace shardblast
