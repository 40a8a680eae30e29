#include "output/tabular_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "output/coverage.hpp"
#include "output/numbers.hpp"
#include "output/titles.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

template <auto Member>
std::string number(HitFacts& /*facts*/, const Hsp& hsp) {
  return std::to_string(hsp.*Member);
}

template <auto Member>
std::string subject(HitFacts& facts, const Hsp& /*hsp*/) {
  if (!facts.names) facts.names = name_subject(facts.search, facts.hit);
  return (*facts.names).*Member;
}

/// Most tables need no other name.
template <auto Member>
std::string subject_id(HitFacts& facts, const Hsp& hsp) {
  const std::string_view id = plain_id(facts.search, facts.hit);
  return id.empty() ? subject<Member>(facts, hsp) : one_line(id);
}

template <auto Member>
std::string query(HitFacts& facts, const Hsp& /*hsp*/) {
  return facts.query_names.*Member;
}

/// BLAST+ takes the whole of -query_loc, even past the query's end.
std::uint64_t query_length(const HitFacts& facts) {
  const std::optional<Range>& range = facts.search.query_loc;
  return range ? range->last - range->first + 1 : facts.query.length;
}

std::string btop(HitFacts& /*facts*/, const Hsp& hsp) {
  std::string text;
  std::uint64_t matches = 0;
  for (std::size_t at = 0; at < hsp.query_row.size(); ++at) {
    if (hsp.query_row[at] == hsp.subject_row[at]) {
      ++matches;
      continue;
    }
    if (matches > 0) text += std::to_string(std::exchange(matches, 0));
    text += {hsp.query_row[at], hsp.subject_row[at]};
  }
  return matches > 0 ? text + std::to_string(matches) : text;
}

// NOLINTNEXTLINE(modernize-use-string-view): all columns have one signature
std::string strand(HitFacts& facts, const Hsp& hsp) {
  if (!facts.search.aligns_bases && !facts.search.translates_subject) return "N/A";
  return hsp.subject_frame < 0 ? "minus" : "plus";
}

/// BLAST+ rounds, short of 100.
std::string cover(std::uint64_t letters, std::uint64_t length) {
  const double share = percent(letters, length);
  return std::to_string(static_cast<int>(share < 99 ? share + 0.5 : share));
}

/// For a translated query BLAST+ divides residues by bases, and so gives a third of the share.
std::string hsp_cover(HitFacts& facts, const Hsp& hsp) {
  return cover(covered_letters(hsp) / (facts.search.translates_query ? 3 : 1),
               facts.search.searched_length(facts.query));
}

std::string subject_cover(HitFacts& facts, const Hsp& /*hsp*/) {
  if (!facts.covered) facts.covered = covered_letters(facts.hit);
  return cover(*facts.covered, query_length(facts));
}

std::string unique_cover(HitFacts& facts, const Hsp& /*hsp*/) {
  if (!facts.search.aligns_bases) return "N/A";
  if (!facts.uniquely_covered) facts.uniquely_covered = uniquely_covered_bases(facts.hit);
  return cover(*facts.uniquely_covered, query_length(facts));
}

constexpr std::string_view kStandard =
    "qaccver saccver pident length mismatch gapopen qstart qend sstart send evalue bitscore";

constexpr auto kColumns = std::to_array<Column>({
    {"qseqid", "query id", query<&QueryNames::seqid>},
    {"qgi", "query gi", query<&QueryNames::gi>},
    {"qacc", "query acc.", query<&QueryNames::acc>},
    {"qaccver", "query acc.ver", query<&QueryNames::accver>},
    {"qlen", "query length", [](HitFacts& facts, const Hsp&) { return std::to_string(query_length(facts)); }},
    {"sseqid", "subject id", subject_id<&SubjectNames::seqid>},
    {"sallseqid", "subject ids", subject_id<&SubjectNames::allseqid>},
    {"sgi", "subject gi", subject<&SubjectNames::gi>},
    {"sallgi", "subject gis", subject<&SubjectNames::allgi>},
    {"sacc", "subject acc.", subject_id<&SubjectNames::acc>},
    {"saccver", "subject acc.ver", subject_id<&SubjectNames::accver>},
    {"sallacc", "subject accs.", subject_id<&SubjectNames::allacc>},
    {"slen", "subject length", [](HitFacts& facts, const Hsp&) { return std::to_string(facts.hit.length); }},
    {"qstart", "q. start", number<&Hsp::query_start>},
    {"qend", "q. end", number<&Hsp::query_end>},
    {"sstart", "s. start", number<&Hsp::subject_start>},
    {"send", "s. end", number<&Hsp::subject_end>},
    {"qseq", "query seq", [](HitFacts&, const Hsp& hsp) { return hsp.query_row; }, true},
    {"sseq", "subject seq", [](HitFacts&, const Hsp& hsp) { return hsp.subject_row; }, true},
    {"evalue", "evalue", [](HitFacts&, const Hsp& hsp) { return format_evalue(hsp.evalue); }},
    {"bitscore", "bit score", [](HitFacts&, const Hsp& hsp) { return format_bit_score(hsp.bit_score); }},
    {"score", "score", number<&Hsp::score>},
    {"length", "alignment length", number<&Hsp::length>},
    {"pident", "% identity",
     [](HitFacts&, const Hsp& hsp) { return with_decimals(percent(hsp.identities, hsp.length), 3); }},
    {"nident", "identical", number<&Hsp::identities>},
    {"mismatch", "mismatches",
     [](HitFacts&, const Hsp& hsp) { return std::to_string(hsp.length - hsp.identities - hsp.gaps); }},
    {"positive", "positives", number<&Hsp::positives>},
    {"gapopen", "gap opens", number<&Hsp::gap_opens>},
    {"gaps", "gaps", number<&Hsp::gaps>},
    {"ppos", "% positives",
     [](HitFacts&, const Hsp& hsp) { return with_decimals(percent(hsp.positives, hsp.length), 2); }},
    {"frames", "query/sbjct frames",
     [](HitFacts&, const Hsp& hsp) { return fmt::format("{}/{}", hsp.query_frame, hsp.subject_frame); }},
    {"qframe", "query frame", number<&Hsp::query_frame>},
    {"sframe", "sbjct frame", number<&Hsp::subject_frame>},
    {"btop", "BTOP", btop, true},
    {"staxid", "subject tax id", subject<&SubjectNames::taxid>},
    {"ssciname", "subject sci name", subject<&SubjectNames::sciname>},
    {"scomname", "subject com names", subject<&SubjectNames::comname>},
    {"sblastname", "subject blast name", subject<&SubjectNames::blastname>},
    {"sskingdom", "subject super kingdom", subject<&SubjectNames::skingdom>},
    {"staxids", "subject tax ids", subject<&SubjectNames::taxids>},
    {"sscinames", "subject sci names", subject<&SubjectNames::scinames>},
    {"scomnames", "subject com names", subject<&SubjectNames::comnames>},
    {"sblastnames", "subject blast names", subject<&SubjectNames::blastnames>},
    {"sskingdoms", "subject super kingdoms", subject<&SubjectNames::skingdoms>},
    {"stitle", "subject title", subject<&SubjectNames::title>},
    {"salltitles", "subject titles", subject<&SubjectNames::alltitles>},
    {"sstrand", "subject strand", strand},
    {"qcovs", "% query coverage per subject", subject_cover},
    {"qcovhsp", "% query coverage per hsp", hsp_cover},
    {"qcovus", "% query coverage per uniq subject", unique_cover, true},
});

}  // namespace

std::vector<const Column*> choose_columns(std::span<const std::string_view> names, const Notify& notify) {
  std::vector<const Column*> columns;
  const auto take = [&](std::string_view word) {
    const bool removes = word.starts_with('-');
    for (const std::string_view name : split(word == "std" ? kStandard : word.substr(removes ? 1 : 0))) {
      const auto* column = std::ranges::find(kColumns, name, &Column::name);
      if (column == kColumns.end()) {
        notify(fmt::format("warning: -outfmt has no column '{}', so it is left out; -help lists them", name));
      } else if (removes) {
        std::erase(columns, column);
      } else if (std::ranges::count(columns, column) == 0) {
        columns.push_back(column);
      }
    }
  };
  std::ranges::for_each(names, take);
  if (columns.empty()) take("std");
  return columns;
}

std::string column_names() {
  std::string names = "std";
  for (const Column& column : kColumns) names.append(" ").append(column.name);
  return names;
}

}  // namespace shardblast
