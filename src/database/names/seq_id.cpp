#include "database/names/seq_id.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "database/names/accession.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

/// Those written as KIND|ACCESSION|NAME.
constexpr auto kArchives = std::to_array<std::string_view>(
    {"gb", "emb", "dbj", "ref", "sp", "tr", "pir", "prf", "tpg", "tpe", "tpd", "gpp", "nat"});

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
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

/// 0 for an unknown kind.
std::size_t fields_of(std::string_view kind) {
  if (kind == "lcl" || kind == "gi" || kind == "bbs" || kind == "bbm" || kind == "gim") return 1;
  if (kind == "pat" || kind == "pgp") return 3;
  return kind == "gnl" || kind == "pdb" || std::ranges::count(kArchives, kind) > 0 ? 2 : 0;
}

bool is_complete(const IdPart& part) {
  constexpr std::size_t kMostDigits = 18;
  const auto is_count = [](std::string_view text) { return is_number(text) && text.size() <= kMostDigits; };
  const auto& [first, second, third] = part.fields;
  if (part.kind == "lcl" || part.kind == "pdb") return !first.empty();
  if (part.kind == "gnl") return !second.empty();
  if (part.kind == "pat") return is_count(third);
  return fields_of(part.kind) == 2 || is_count(first);
}

/// The lowest is the one that names a record.
int rank_of(const IdPart& part) {
  if (part.kind == "lcl" || part.kind == "gnl") return part.kind == "lcl" ? 2 : 3;
  if (part.kind == "gi") return 5;
  if (fields_of(part.kind) == 1) return 4;
  return part.kind == "ref" ? 0 : 1;
}

}  // namespace

std::string_view without_version(std::string_view accession) {
  const std::size_t dot = accession.rfind('.');
  return dot != std::string_view::npos && is_number(accession.substr(dot + 1)) ? accession.substr(0, dot)
                                                                               : accession;
}

std::vector<IdPart> split_ids(std::string_view word) {
  std::vector<IdPart> parts;
  while (!word.empty()) {
    IdPart& part = parts.emplace_back(IdPart{take_field(word)});
    const std::size_t fields = fields_of(part.kind);
    if (part.kind == "pgp") part.kind = "pat";
    for (std::size_t at = 0; at < fields; ++at)
      part.fields.at(at) = part.kind == "lcl" ? std::exchange(word, {}) : take_field(word);
    if (fields == 0 || !is_complete(part)) return {};
  }
  return parts;
}

SeqId to_seq_id(const IdPart& part) {
  const auto& [first, second, third] = part.fields;
  if (part.kind == "lcl") return local_id(first);
  if (part.kind == "pdb") return structure_id(first, second);
  if (part.kind == "pat")
    return unversioned(fmt::format("pat|{}|{}|{}", first, second, third),
                       fmt::format("{}{}_{}", first, second, third));
  if (fields_of(part.kind) == 1) return unversioned(fmt::format("{}|{}", part.kind, first), first);
  if (part.kind != "gnl") return archive_id(part.kind, first, second);
  SeqId id = unversioned(fmt::format("gnl|{}|{}", first, second), fmt::format("{}:{}", first, second));
  id.name = second;
  return id;
}

std::string labelled_ids(std::string_view word, Molecule molecule) {
  if (word.find('|') != std::string_view::npos && !split_ids(word).empty()) return std::string(word);
  return parse_seq_id(word, molecule).labelled();
}

std::vector<std::string_view> SeqId::keys() const {
  std::vector<std::string_view> keys{versioned, accession, gi, name};
  std::erase(keys, "");
  return keys;
}

SeqId parse_seq_id(std::string_view word, std::optional<Molecule> molecule) {
  if (word.find('|') == std::string_view::npos) return parse_bare(word, molecule);
  std::vector<IdPart> parts = split_ids(word);
  if (parts.empty()) {
    // What follows a gi number need not be of a known kind.
    const std::size_t bar = word.find('|', 3);
    if (!word.starts_with("gi|") || bar == std::string_view::npos || split_ids(word.substr(0, bar)).empty())
      return local_id(word);
    parts = {{"gi", {word.substr(3, bar - 3)}}, {"lcl", {word.substr(bar + 1)}}};
  }
  const auto best = std::ranges::min_element(parts, {}, rank_of);
  SeqId id = to_seq_id(*best);
  if (const auto gi = std::ranges::find(parts, "gi", &IdPart::kind); gi != parts.end()) {
    if (gi != best) id.text = fmt::format("gi|{}|{}", gi->fields[0], id.labelled());
    id.gi = gi->fields[0];
    id.is_local = false;
  }
  return id;
}

}  // namespace shardblast
