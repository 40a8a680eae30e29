#include "database/blast/stored_ids.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace shardblast::blast {
namespace {

/// In the order of Seq-id's alternatives.
constexpr auto kKinds =
    std::to_array<std::string_view>({"lcl", "bbs", "bbm", "gim", "gb",  "emb", "pir", "sp",  "pat", "ref",
                                     "gnl", "gi",  "dbj", "prf", "pdb", "tpg", "tpe", "tpd", "gpp", "nat"});
/// The release of an identifier from TrEMBL, whose alternative is Swiss-Prot's.
constexpr std::string_view kUnreviewed = "unreviewed";

/// An Object-id, or a patent's number.
std::string read_tag(BerReader& reader, bool may_be_number = true) {
  std::string tag;
  reader.choice([&](int number) {
    tag = may_be_number && number == 0 ? std::to_string(reader.integer()) : reader.text();
  });
  return tag;
}

/// Of a SEQUENCE: the numbers and strings of the members that `kinds` marks n or s, and the tags of those
/// marked t or p. Those that it lacks are empty.
std::array<std::string, 4> read_members(BerReader& reader, std::string_view kinds) {
  std::array<std::string, 4> values;
  reader.for_each_member([&](std::size_t number) {
    const char kind = number < kinds.size() ? kinds[number] : '-';
    if (kind == '-') return reader.skip();
    if (kind == 'n') values.at(number) = std::to_string(reader.integer());
    if (kind == 's') values.at(number) = reader.text();
    if (kind == 't' || kind == 'p') values.at(number) = read_tag(reader, kind == 't');
  });
  return values;
}

std::string read_patent(BerReader& reader) {
  std::int64_t sequence = 0;
  std::array<std::string, 4> patent;
  reader.for_each_member([&](int number) {
    if (number == 0) sequence = reader.integer();
    if (number != 0) patent = read_members(reader, "sp");
  });
  return fmt::format("pat|{}|{}|{}", patent[0], patent[1], sequence);
}

std::string read_alternative(BerReader& reader, std::string_view kind) {
  if (kind == "lcl") return fmt::format("lcl|{}", read_tag(reader));
  if (kind == "gi" || kind == "bbs" || kind == "bbm") return fmt::format("{}|{}", kind, reader.integer());
  if (kind == "gim") return fmt::format("gim|{}", read_members(reader, "n")[0]);
  if (kind == "pat") return read_patent(reader);
  if (kind == "gnl") {
    const auto values = read_members(reader, "st");
    return fmt::format("gnl|{}|{}", values[0], values[1]);
  }
  if (kind == "pdb") {
    auto [structure, letter, date, chain] = read_members(reader, "sn-s");
    if (const int code = to_number<int>(letter).value_or(0); chain.empty() && code > ' ')
      chain.assign(1, static_cast<char>(code));
    return fmt::format("pdb|{}|{}", structure, chain == " " ? "" : chain);
  }
  const auto [name, accession, release, version] = read_members(reader, "sssn");
  const bool has_version = !accession.empty() && !version.empty() && version != "0";
  return fmt::format("{}|{}{}{}|{}", kind == "sp" && release == kUnreviewed ? "tr" : kind, accession,
                     has_version ? "." : "", has_version ? version : "", name);
}

/// Only one that prints as it is written.
template <class T>
std::optional<T> plain_number(std::string_view text) {
  const std::optional<T> number = to_number<T>(text);
  return number && *number >= 0 && std::to_string(*number) == text ? number : std::nullopt;
}

void write_tag(BerWriter& writer, std::string_view tag) {
  if (const auto number = plain_number<std::int32_t>(tag)) return writer.member_integer(0, *number);
  writer.member_text(1, tag);
}

void write_archive_id(BerWriter& writer, const IdPart& id) {
  std::string_view accession = id.fields[0];
  const std::size_t dot = accession.rfind('.');
  const std::int32_t version = dot == 0 || dot == std::string_view::npos
                                   ? 0
                                   : plain_number<std::int32_t>(accession.substr(dot + 1)).value_or(0);
  if (version > 0) accession = accession.substr(0, dot);
  if (!id.fields[1].empty()) writer.member_text(0, id.fields[1]);
  if (!accession.empty()) writer.member_text(1, accession);
  if (id.kind == "sp" || id.kind == "tr") writer.member_text(2, id.kind == "sp" ? "reviewed" : kUnreviewed);
  if (version > 0) writer.member_integer(3, version);
}

void write_members(BerWriter& writer, const IdPart& id) {
  const auto& [first, second, third] = id.fields;
  if (id.kind == "gim") {
    writer.member_integer(0, to_number<std::int64_t>(first).value_or(0));
  } else if (id.kind == "gnl") {
    writer.member_text(0, first);
    writer.member(1, [&] { write_tag(writer, id.fields[1]); });
  } else if (id.kind == "pdb") {
    writer.member_text(0, first);
    if (second.size() == 1) writer.member_integer(1, second.front());
    if (!second.empty()) writer.member_text(3, second);
  } else if (id.kind == "pat") {
    writer.member_integer(0, to_number<std::int64_t>(third).value_or(0));
    writer.member(1, [&] {
      writer.sequence([&] {
        writer.member_text(0, id.fields[0]);
        writer.member(1, [&] { writer.member_text(0, id.fields[1]); });
      });
    });
  } else {
    write_archive_id(writer, id);
  }
}

}  // namespace

std::string read_seq_id(BerReader& reader) {
  std::string id;
  reader.choice([&](std::size_t number) {
    reader.require(number < kKinds.size());
    id = read_alternative(reader, kKinds.at(number));
  });
  // It must stay a header's first word.
  std::ranges::replace_if(id, [](unsigned char c) { return c <= ' '; }, '_');
  return id;
}

void write_seq_id(BerWriter& writer, const IdPart& id) {
  const auto number = std::ranges::find(kKinds, id.kind == "tr" ? "sp" : id.kind) - kKinds.begin();
  writer.member(static_cast<int>(number), [&] {
    if (id.kind == "lcl") return write_tag(writer, id.fields[0]);
    if (id.kind == "gi" || id.kind == "bbs" || id.kind == "bbm")
      return writer.integer(to_number<std::int64_t>(id.fields[0]).value_or(0));
    writer.sequence([&] { write_members(writer, id); });
  });
}

}  // namespace shardblast::blast
