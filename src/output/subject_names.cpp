#include "output/subject_names.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>

#include "database/names/seq_id.hpp"
#include "output/titles.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

/// Without -parse_seqids, the whole title is text.
SubjectNames plain_names(const SearchSummary& search, const Hit& hit) {
  SubjectNames names;
  const bool is_file = search.inputs.subjects_are_a_file;
  names.hit_accession = is_file ? numbered_subject(hit.ordinal) : std::to_string(hit.ordinal);
  const std::string numbered = is_file ? names.hit_accession : "gnl|BL_ORD_ID|" + names.hit_accession;
  const std::string_view word = identifier(hit.title);
  names.seqid = word.empty() ? numbered : one_line(word);
  names.allseqid = names.acc = names.accver = names.allacc = names.seqid;
  names.defline = names.hit_def = hit.title.empty() ? numbered : one_line(hit.title);
  names.hit_id = is_file ? names.seqid : numbered;
  if (!is_file && !hit.title.empty()) names.title = names.alltitles = names.defline;
  return names;
}

std::string defline_of(const SearchSummary& search, const SeqId& id, const Header& header) {
  const bool is_whole = !id.gi.empty() && (search.inputs.shows_gis || id.versioned == id.gi);
  return fmt::format("{} {}", is_whole ? id.text : id.versioned, one_line(header.rest));
}

void add_header(const SearchSummary& search, SubjectNames& names, const SeqId& id, const Header& header) {
  names.allseqid += ";" + id.text;
  names.allacc += ";" + id.accession;
  names.allgi += ";" + (id.gi.empty() ? "0" : id.gi);
  names.alltitles += "<>" + one_line(header.rest);
  names.hit_def += fmt::format(" >{} {}", id.text, one_line(header.rest));
  names.more_deflines.push_back(defline_of(search, id, header));
}

SubjectNames parsed_names(const SearchSummary& search, std::span<const Header> headers) {
  const Molecule molecule = search.database->index().molecule;
  const Header& first = headers.front();
  const SeqId id = parse_seq_id(one_line(first.word), molecule);
  SubjectNames names;
  names.seqid = names.allseqid = names.hit_id = id.text;
  names.acc = names.allacc = id.accession;
  names.accver = id.versioned;
  names.hit_accession = hit_accession(id);
  if (!id.gi.empty()) names.gi = names.allgi = id.gi;
  names.hit_def = "No definition line";
  if (!first.rest.empty()) names.title = names.alltitles = names.hit_def = one_line(first.rest);
  names.defline = defline_of(search, id, first);
  if (first.rest.empty() && molecule == Molecule::kProtein) names.defline += "unnamed protein product";
  for (const Header& header : headers.subspan(1))
    add_header(search, names, parse_seq_id(one_line(header.word), molecule), header);
  return names;
}

/// As in BLAST+, groups of taxa are given once each and in order, and unknown ones left out.
std::string list_groups(const std::vector<TaxonName>& names, std::string TaxonName::* group) {
  std::set<std::string> groups;
  for (const TaxonName& name : names) groups.insert(one_line(name.*group));
  groups.erase("N/A");
  groups.erase("-");
  return groups.empty() ? "N/A" : fmt::to_string(fmt::join(groups, ";"));
}

std::string list_names(const std::vector<TaxonName>& names, std::string TaxonName::* kind) {
  return one_line(fmt::to_string(fmt::join(names | std::views::transform(kind), ";")));
}

void add_taxa(SubjectNames& names, std::span<const Header> headers, const TaxonNames* known) {
  const std::vector<TaxonId> taxa = all_taxa(headers);
  const auto first = std::ranges::find_if(headers, std::identity(), &Header::taxon);
  names.taxids = fmt::to_string(fmt::join(taxa, ";"));
  if (first != headers.end()) names.taxid = std::to_string(first->taxon);
  if (known == nullptr) return;
  std::vector<TaxonName> all;
  all.reserve(taxa.size());
  for (const TaxonId taxon : taxa) all.push_back(known->of(taxon));
  names.scinames = list_names(all, &TaxonName::scientific);
  names.comnames = list_names(all, &TaxonName::common);
  names.blastnames = list_groups(all, &TaxonName::blast);
  names.skingdoms = list_groups(all, &TaxonName::kingdom);
  if (first == headers.end()) return;
  const std::vector own{known->of(first->taxon)};
  names.sciname = list_names(own, &TaxonName::scientific);
  names.comname = list_names(own, &TaxonName::common);
  names.blastname = list_groups(own, &TaxonName::blast);
  names.skingdom = list_groups(own, &TaxonName::kingdom);
}

bool has_parsed_ids(const SearchSummary& search, std::uint64_t ordinal) {
  if (search.inputs.subjects_are_a_file) return search.inputs.parses_deflines;
  return (search.database->features_of(ordinal) & kParsedSeqIds) != 0;
}

SubjectNames names_in_file(const SearchSummary& search, const Hit& hit) {
  if (!search.inputs.parses_deflines || identifier(hit.title).empty()) return plain_names(search, hit);
  SubjectNames names = parsed_names(search, split_headers(hit.title));
  names.title = names.alltitles = "N/A";
  return names;
}

}  // namespace

SubjectNames name_subject(const SearchSummary& search, const Hit& hit) {
  if (search.inputs.subjects_are_a_file) return names_in_file(search, hit);
  const Database& database = *search.database;
  const std::uint64_t features = database.features_of(hit.ordinal);
  if ((features & (kParsedSeqIds | kHasTaxa)) == 0) {
    SubjectNames names = plain_names(search, hit);
    names.taxids.assign(1, '0');
    return names;
  }
  const Description taxa =
      (features & kHasTaxa) != 0 ? database.description(hit.ordinal, DescriptionParts::kTaxa) : Description();
  std::vector<Header> headers = split_headers(hit.title, taxa);
  search.selection->drop_hidden(hit.ordinal, headers);
  const bool is_parsed = (features & kParsedSeqIds) != 0 && !headers.at(0).word.empty();
  SubjectNames names = is_parsed ? parsed_names(search, headers) : plain_names(search, hit);
  add_taxa(names, headers, search.inputs.taxon_names.get());
  return names;
}

std::string_view plain_id(const SearchSummary& search, const Hit& hit) {
  return has_parsed_ids(search, hit.ordinal) ? std::string_view() : identifier(hit.title);
}

std::vector<HeaderNames> name_headers(const SearchSummary& search, const Hit& hit) {
  const Database& database = *search.database;
  const Description taxa = (database.features_of(hit.ordinal) & kHasTaxa) != 0
                               ? database.description(hit.ordinal, DescriptionParts::kTaxa)
                               : Description();
  std::vector<Header> headers = split_headers(hit.title, taxa);
  search.selection->drop_hidden(hit.ordinal, headers);
  if (!has_parsed_ids(search, hit.ordinal) || headers.at(0).word.empty())
    return {{.title = plain_names(search, hit).defline, .taxon = headers.at(0).taxon}};
  std::vector<HeaderNames> names;
  names.reserve(headers.size());
  for (const Header& header : headers) {
    names.push_back({parse_seq_id(one_line(header.word), database.index().molecule), one_line(header.rest),
                     header.taxon});
  }
  return names;
}

bool suits_sam(std::string_view name, SamRole role) {
  constexpr std::size_t kLongestName = 254;
  const auto prints = [](char byte) { return byte > ' ' && byte <= '~'; };
  if (name.empty() || name.size() > kLongestName || name == "*" || !std::ranges::all_of(name, prints))
    return false;
  if (role == SamRole::kRead) return name.find('@') == std::string_view::npos;
  return name.find_first_of("\\,\"'`()[]{}<>") == std::string_view::npos && name.find_first_of("*=") != 0;
}

std::string sam_name(const SearchSummary& search, std::uint64_t ordinal, std::span<const Header> headers,
                     SamRole role) {
  const Database& database = *search.database;
  if (has_parsed_ids(search, ordinal)) {
    std::vector<Header> shown(headers.begin(), headers.end());
    search.selection->drop_hidden(ordinal, shown);
    std::string name = parse_seq_id(shown.at(0).word, database.index().molecule).versioned;
    if (suits_sam(name, role)) return name;
  }
  return search.inputs.subjects_are_a_file ? numbered_subject(ordinal) : fmt::format("BL_ORD_ID:{}", ordinal);
}

std::string sam_name(const SearchSummary& search, const Hit& hit, SamRole role) {
  const Description taxa = search.database->description(hit.ordinal, DescriptionParts::kTaxa);
  return sam_name(search, hit.ordinal, split_headers(hit.title, taxa), role);
}

std::string numbered_subject(std::uint64_t ordinal) { return "Subject_" + std::to_string(ordinal + 1); }

}  // namespace shardblast
