#include "database/blast/deflines.hpp"

#include <algorithm>

#include "database/blast/stored_ids.hpp"
#include "database/names/headers.hpp"

namespace shardblast::blast {
namespace {

enum Member : std::uint8_t { kTitle, kSeqIds, kTaxon, kMemberships, kLeaves };

constexpr std::string_view kNumbered = "gnl|BL_ORD_ID|";

struct Defline {
  std::string_view title;
  std::string ids;
  TaxonId taxon = 0;
  std::vector<TaxonId> leaves;
  bool is_member = false;
};

/// A local one comes last, since it may hold bars.
std::string read_ids(BerReader& reader) {
  std::string ids;
  std::string local;
  const auto add = [&](const std::string& id) {
    ids.append(ids.empty() || id.empty() ? "" : "|").append(id);
  };
  reader.for_each_item([&] {
    std::string id = read_seq_id(reader);
    id.starts_with("lcl|") ? local.swap(id) : add(id);
  });
  add(local);
  return ids;
}

Defline read_defline(BerReader& reader, std::uint32_t membership_bit) {
  Defline line;
  reader.for_each_member([&](int member) {
    if (member == kTitle) line.title = reader.text();
    if (member == kSeqIds) line.ids = read_ids(reader);
    if (member == kTaxon) line.taxon = static_cast<TaxonId>(reader.integer());
    if (member == kMemberships) {
      std::uint32_t bit = membership_bit - 1;
      reader.for_each_item([&] {
        const std::int64_t word = reader.integer();
        if (bit < 32 && (word >> bit & 1) != 0) line.is_member = true;
        bit -= 32;
      });
    }
    if (member == kLeaves)
      reader.for_each_item([&] { line.leaves.push_back(static_cast<TaxonId>(reader.integer())); });
    if (member > kLeaves) reader.skip();
  });
  return line;
}

/// As it would stand in FASTA: bare, if it then still reads as a local one.
std::string_view word_of(std::string_view ids, Molecule molecule) {
  if (!ids.starts_with("lcl|") || ids.size() == 4) return ids;
  const SeqId bare = parse_seq_id(ids.substr(4), molecule);
  return bare.is_local && bare.text == ids.substr(4) ? ids.substr(4) : ids;
}

/// A VisibleString has no control characters.
std::string visible(std::string_view text) {
  std::string line;
  for (const char c : text) line.append(c == '\t' ? 3 : 1, static_cast<unsigned char>(c) < ' ' ? ' ' : c);
  return line;
}

void write_defline(BerWriter& writer, std::string_view title, std::string_view ids, const Header& header) {
  writer.member_text(kTitle, visible(title));
  writer.member(kSeqIds, [&] {
    writer.sequence([&] {
      for (const IdPart& id : split_ids(ids)) write_seq_id(writer, id);
    });
  });
  writer.member_integer(kTaxon, header.taxon);
  if (header.leaves.empty()) return;
  writer.member(kLeaves, [&] {
    writer.sequence([&] {
      for (const LeafTaxon& leaf : header.leaves) writer.integer(leaf.taxon);
    });
  });
}

}  // namespace

Deflines read_deflines(std::string_view bytes, std::string_view file, Molecule molecule,
                       std::uint32_t membership_bit) {
  BerReader reader(bytes, file);
  std::vector<Defline> lines;
  reader.for_each_item([&] { lines.push_back(read_defline(reader, membership_bit)); });
  reader.require(!lines.empty());
  if (membership_bit != 0 && std::ranges::any_of(lines, &Defline::is_member))
    std::erase_if(lines, [](const Defline& line) { return !line.is_member; });

  Deflines found{.has_own_ids = !lines.front().ids.starts_with(kNumbered)};
  auto& [title, taxa, leaves] = found.description;
  for (const Defline& line : lines) {
    if (!taxa.empty()) title += '\1';
    if (found.has_own_ids) title.append(word_of(line.ids, molecule)).append(line.title.empty() ? "" : " ");
    const std::size_t start = title.size();
    title += line.title;
    if (found.has_own_ids) std::ranges::replace(std::span(title).subspan(start), '\1', ' ');
    for (const TaxonId leaf : line.leaves) {
      if (leaf != 0 && leaf != line.taxon) leaves.push_back({static_cast<std::uint32_t>(taxa.size()), leaf});
    }
    taxa.push_back(line.taxon);
  }
  if (leaves.empty() && std::ranges::count(taxa, 0) == std::ssize(taxa)) taxa.clear();
  return found;
}

std::string write_deflines(const Deflines& deflines, Molecule molecule, std::uint64_t number) {
  const std::string numbered = fmt::format("{}{}", kNumbered, number);
  const std::string_view title = deflines.description.title;
  BerWriter writer;
  writer.sequence([&] {
    for (const Header& header : split_headers(title, deflines.description)) {
      writer.sequence([&] {
        if (deflines.has_own_ids && !header.word.empty())
          return write_defline(writer, header.rest, labelled_ids(header.word, molecule), header);
        const char* start = header.word.empty() ? header.rest.data() : header.word.data();
        const char* end =
            header.rest.empty() ? start + header.word.size() : header.rest.data() + header.rest.size();
        write_defline(writer, {start, end}, numbered, header);
      });
    }
  });
  return writer.bytes();
}

}  // namespace shardblast::blast
