// dbcmd -entry and -entry_batch.
#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "cli/commands/dbcmd.hpp"
#include "database/letters.hpp"
#include "database/names/headers.hpp"
#include "database/names/seq_id.hpp"
#include "sequence/alphabet.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast::cli {
namespace {

bool is_called(const SeqId& id, std::string_view key) {
  return std::ranges::any_of(id.keys(),
                             [&](std::string_view own) { return upper_case(own) == upper_case(key); });
}

/// Its own taxon if it has none.
std::vector<TaxonId> leaves_of(Header header) {
  if (!header.leaves.empty()) header.taxon = 0;
  return all_taxa({&header, 1});
}

class EntryWriter {
 public:
  EntryWriter(const Database& database, const EntryStyle& style, const Output& out)
      : database_(database), style_(style), out_(out) {}

  /// With a key, only the headers that it names.
  void write(const RecordHeaders& record, const Excerpt& excerpt, std::optional<std::string_view> key = {}) {
    std::vector<Header> headers(record.headers.begin(), record.headers.end());
    if (key)
      std::erase_if(headers, [&](const Header& each) { return !is_called(parse_seq_id(each.word), *key); });
    std::string whole(record.title);
    std::ranges::replace(whole, '\1', ' ');
    if ((database_.features_of(record.ordinal) & kParsedSeqIds) == 0)
      headers = {{"", whole, headers.at(0).taxon, headers.at(0).leaves}};
    choose_letters(record, excerpt);
    if (style_.outfmt.find("%f") != std::string::npos) {
      write_fasta(headers);
    } else {
      for (const Header& header : headers)
        expand_fields(style_.outfmt, text_, [&](char letter) { write_field(letter, header); });
    }
    if (text_.size() >= kBytesAtOnce) flush();
  }

  void flush() {
    out_.write(text_);
    text_.clear();
  }

 private:
  static constexpr std::uint64_t kBytesAtOnce = 1 << 20;

  [[nodiscard]] bool holds_proteins() const { return database_.index().molecule == Molecule::kProtein; }

  void choose_letters(const RecordHeaders& record, const Excerpt& excerpt) {
    ordinal_ = record.ordinal;
    record_ = {record.first_letter, record.length};
    is_minus_ = excerpt.is_minus && !holds_proteins();
    masks_ = database_.masks_of(ordinal_);
    range_ = excerpt.range.value_or(Range{1, record_.length});
    range_.last = std::min(range_.last, record_.length);
    if (excerpt.range && range_.first > range_.last)
      fail(Fault::kInput, "the range starts at {}, past the end of '{}', which has {} letters", range_.first,
           identifier(record.title), record_.length);
    place_ = is_minus_ ? fmt::format(":c{}-{}", range_.last, range_.first)
                       : fmt::format(":{}-{}", range_.first, range_.last);
    if (!excerpt.range) place_.clear();
  }

  [[nodiscard]] SeqId id_of(const Header& header) const {
    if (header.word.empty()) return parse_seq_id(fmt::format("gnl|BL_ORD_ID|{}", ordinal_));
    return parse_seq_id(header.word, database_.index().molecule);
  }

  [[nodiscard]] std::string fasta_header(const Header& header, std::string_view place) const {
    if (header.word.empty()) {
      const std::string_view word = identifier(header.rest);
      return fmt::format("{}{}{}", word, place, header.rest.substr(word.size()));
    }
    const SeqId id = id_of(header);
    if (style_.long_seqids && header.rest.empty()) return id.labelled().append(place);
    return fmt::format("{}{} {}", style_.long_seqids ? id.labelled() : id.versioned, place, header.rest);
  }

  void write_fasta(std::span<const Header> headers) {
    text_ += '>' + fasta_header(headers.front(), place_);
    for (const Header& header : headers.subspan(1))
      text_ += (style_.ctrl_a ? "\1" : " >") + fasta_header(header, "");
    text_ += '\n';
    write_letters(style_.line_length);
    text_ += '\n';
  }

  /// In pieces, as a record may be a chromosome.
  void write_letters(std::uint64_t line_length) {
    const std::uint64_t length = range_.last - range_.first + 1;
    for (std::uint64_t done = 0; done < length;) {
      const std::uint64_t count = std::min(kBytesAtOnce, length - done);
      const std::uint64_t first = is_minus_ ? range_.last - done - count : range_.first - 1 + done;
      std::vector<Letter> letters = read_letters(database_, {record_.first_letter + first, count});
      if (is_minus_) letters = reverse_complement(letters);
      std::string symbols = decode(letters, symbols_of(database_.index().molecule));
      for (const Interval& mask : masks_) {
        for (std::uint64_t at = std::max(mask.begin, first); at < std::min(mask.end, first + count); ++at) {
          char& symbol = symbols[is_minus_ ? first + count - 1 - at : at - first];
          symbol = static_cast<char>(std::tolower(symbol));
        }
      }
      for (std::string_view rest = symbols; !rest.empty();) {
        if (done > 0 && done % line_length == 0) text_ += '\n';
        const std::string_view part = rest.substr(0, line_length - done % line_length);
        text_ += part;
        done += part.size();
        rest.remove_prefix(part.size());
      }
      if (text_.size() >= kBytesAtOnce) flush();
    }
  }

  void write_field(char letter, const Header& header) {
    if (letter == 's') return write_letters(record_.length);
    text_ += field(letter, header);
  }

  [[nodiscard]] std::string leaf_names(char letter, const Header& header) const {
    std::vector<std::string> names;
    for (const TaxonId taxon : leaves_of(header))
      names.push_back(name_field(letter, style_.names, taxon).value());
    return fmt::to_string(fmt::join(names, ";"));
  }

  [[nodiscard]] std::string mask_list() const {
    std::string text;
    for (const Interval& mask : masks_) text += fmt::format("{}-{};", mask.begin, mask.end);
    return text.empty() ? "none" : text;
  }

  [[nodiscard]] std::string field(char letter, const Header& header) const {
    const SeqId id = id_of(header);
    switch (letter) {
      case 'a':
        return id.versioned;
      case 'g':
        return id.gi.empty() ? "N/A" : id.gi;
      case 'i':
        return id.gi.empty() || id.gi == id.accession ? id.labelled() : id.text.substr(id.gi.size() + 4);
      case 'o':
        return std::to_string(ordinal_);
      case 't':
        return std::string(header.rest);
      case 'l':
        return std::to_string(record_.length);
      case 'T':
        return std::to_string(header.taxon);
      case 'X':
        return fmt::to_string(fmt::join(leaves_of(header), ";"));
      case 'N':
        return leaf_names('S', header);
      case 'C':
        return leaf_names('L', header);
      case 'm':
        return mask_list();
      default:
        if (auto name = name_field(letter, style_.names, header.taxon)) return std::move(*name);
        fail(Fault::kInput, "-outfmt has no field %{}; -help lists them", letter);
    }
  }

  const Database& database_;
  const EntryStyle& style_;
  const Output& out_;
  std::string text_;
  // Of the record being written:
  std::uint64_t ordinal_ = 0;
  RecordSpan record_{};
  std::vector<Interval> masks_;
  Range range_;
  bool is_minus_ = false;
  std::string place_;
};

/// From a key to the records that have it.
using Matches = std::map<std::string, std::set<std::uint64_t>, std::less<>>;

/// As in BLAST+, the case of letters does not matter; but records with the very key come before others.
Matches find_entries(const Database& database, const std::vector<Entry>& entries) {
  Matches exact;
  Matches in_any_case;
  for (const Entry& entry : entries)
    in_any_case.try_emplace(upper_case(exact.try_emplace(seq_id_key(entry.id)).first->first));
  std::vector<std::string_view> wanted;
  for (const auto& each : exact) wanted.emplace_back(each.first);
  const KeySet keys(std::move(wanted));
  std::mutex adding;
  const auto match = [&](Matches& matches, std::string_view key, std::uint64_t ordinal) {
    if (const auto found = matches.find(key); found != matches.end()) {
      const std::scoped_lock lock(adding);
      found->second.insert(ordinal);
    }
  };
  tbb::parallel_for(std::size_t{0}, database.index().chunks.size(), [&](std::size_t chunk) {
    for_each_named(database, chunk, keys, [&](const RecordHeaders& record) {
      for (const Header& header : record.headers) {
        const SeqId id = parse_seq_id(header.word);
        for (const std::string_view key : id.keys()) {
          match(exact, key, record.ordinal);
          match(in_any_case, upper_case(key), record.ordinal);
        }
      }
    });
  });
  for (auto& [key, ordinals] : exact) {
    if (ordinals.empty()) ordinals = in_any_case.at(upper_case(key));
  }
  return exact;
}

}  // namespace

void write_all_entries(const Database& database, const Selection& selection, const Excerpt& excerpt,
                       const EntryStyle& style, const Output& out) {
  EntryWriter writer(database, style, out);
  const auto write = [&](RecordHeaders record) {
    std::vector<Header> headers(record.headers.begin(), record.headers.end());
    if (style.target_only) selection.drop_hidden(record.ordinal, headers);
    record.headers = headers;
    writer.write(record, excerpt);
  };
  for (std::size_t chunk = 0; chunk < database.index().chunks.size(); ++chunk) {
    const std::vector<bool> members = database.members(chunk);
    std::vector<std::uint64_t> records;
    for (std::uint64_t record = 0; record < members.size(); ++record) {
      if (members[record] && selection.contains(database.index().chunks[chunk].first_record + record))
        records.push_back(record);
    }
    for_each_record(database, chunk, records, DescriptionParts::kAll, write);
  }
  writer.flush();
}

std::vector<std::string> write_entries(const Database& database, const std::vector<Entry>& entries,
                                       const EntryStyle& style, const Output& out) {
  const Matches matches = find_entries(database, entries);
  EntryWriter writer(database, style, out);
  std::vector<std::string> missing;
  for (const Entry& entry : entries) {
    const std::string key = seq_id_key(entry.id);
    if (matches.at(key).empty()) missing.push_back(entry.id);
    for (const std::uint64_t ordinal : matches.at(key)) {
      const RecordSpan span = database.span_of(ordinal);
      const Description own = database.description(ordinal, DescriptionParts::kAll);
      writer.write({ordinal, span.first_letter, span.length, own.title, split_headers(own.title, own)},
                   entry.excerpt, style.target_only ? std::optional<std::string_view>(key) : std::nullopt);
    }
  }
  writer.flush();
  return missing;
}

}  // namespace shardblast::cli
