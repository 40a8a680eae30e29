#include "database/names/seq_id.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "database/names/accession.hpp"

namespace shardblast {
namespace {

/// Those written as KIND|ACCESSION|NAME.
constexpr auto kArchives = std::to_array<std::string_view>(
    {"gb", "emb", "dbj", "ref", "sp", "tr", "pir", "prf", "tpg", "tpe", "tpd", "gpp", "nat"});

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), [](unsigned char c) { return std::toupper(c); });
  return upper;
}

std::string_view without_version(std::string_view text) {
  const std::size_t dot = text.rfind('.');
  return dot != std::string_view::npos && is_number(text.substr(dot + 1)) ? text.substr(0, dot) : text;
}

/// Removes the text up to the first bar, and that bar.
std::string_view take_field(std::string_view& text) {
  const std::string_view field = text.substr(0, text.find('|'));
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return field;
}

SeqId unversioned(std::string_view text, std::string_view accession) {
  return {
      .text = std::string(text), .accession = std::string(accession), .versioned = std::string(accession)};
}

SeqId local_id(std::string_view word) {
  SeqId id = unversioned(word, word);
  id.is_local = true;
  return id;
}

SeqId archive_id(std::string_view archive, std::string_view accession, std::string_view name) {
  const std::string text = fmt::format("{}|{}|{}", archive, accession, name);
  SeqId id = unversioned(text, accession.empty() ? text : upper_case(accession));
  if (!accession.empty()) id.accession = std::string(without_version(id.versioned));
  id.name = name;
  return id;
}

SeqId structure_id(std::string_view structure, std::string_view chain) {
  return unversioned(fmt::format("pdb|{}|{}", structure, chain),
                     fmt::format("{}{}{}", structure, chain.empty() ? "" : "_", chain));
}

/// Such as 1ABC or 1ABC_A.
bool is_structure(std::string_view word) {
  const std::string_view code = word.substr(0, word.find('_'));
  return code.size() == 4 && word.size() != 5 && word.size() <= 9 && code[0] >= '1' && code[0] <= '9' &&
         !is_number(code) && std::ranges::all_of(code, [](unsigned char c) { return std::isalnum(c) != 0; });
}

SeqId parse_bare(std::string_view word, std::optional<Molecule> molecule) {
  if (is_structure(word)) return structure_id(word.substr(0, 4), word.size() > 4 ? word.substr(5) : "");
  const std::string_view archive = archive_of(upper_case(without_version(word)), molecule);
  return archive.empty() ? local_id(word) : archive_id(archive, word, "");
}

SeqId parse_labelled(std::string_view word) {
  std::string_view rest = word;
  const std::string_view kind = take_field(rest);
  if (kind == "lcl" && !rest.empty()) return local_id(rest);
  const std::string_view first = take_field(rest);
  const std::string_view second = take_field(rest);
  if (kind == "gnl" && !second.empty()) {
    SeqId id = unversioned(word, fmt::format("{}:{}", first, second));
    id.name = second;
    return id;
  }
  if (kind == "pdb" && !first.empty()) return structure_id(first, second);
  if (kind == "pat" && !rest.empty()) return unversioned(word, fmt::format("{}{}_{}", first, second, rest));
  if (std::ranges::count(kArchives, kind) > 0 && rest.empty()) return archive_id(kind, first, second);
  return local_id(word);
}

}  // namespace

std::vector<std::string_view> SeqId::keys() const {
  std::vector<std::string_view> keys{versioned, accession, gi, name};
  std::erase(keys, "");
  return keys;
}

SeqId parse_seq_id(std::string_view word, std::optional<Molecule> molecule) {
  if (word.find('|') == std::string_view::npos) return parse_bare(word, molecule);
  std::string_view rest = word;
  const bool has_gi = take_field(rest) == "gi";
  const std::string_view gi = take_field(rest);
  if (!has_gi || !is_number(gi)) return parse_labelled(word);
  SeqId id = rest.empty() ? unversioned("", gi) : parse_labelled(rest);
  id.text = fmt::format("gi|{}{}{}", gi, rest.empty() ? "" : "|", id.labelled());
  id.gi = gi;
  id.is_local = false;
  return id;
}

}  // namespace shardblast
