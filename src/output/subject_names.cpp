#include "output/subject_names.hpp"

#include <fmt/format.h>

#include <set>

#include "database/names/headers.hpp"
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
  names.sam_name = is_file ? numbered : "BL_ORD_ID:" + names.hit_accession;
  if (!is_file && !hit.title.empty()) names.title = names.alltitles = names.defline;
  return names;
}

std::string defline_of(const SeqId& id, const Header& header) {
  return fmt::format("{} {}", id.versioned, one_line(header.rest));
}

void add_header(SubjectNames& names, const SeqId& id, const Header& header) {
  names.allseqid += ";" + id.text;
  names.allacc += ";" + id.accession;
  names.allgi += ";" + (id.gi.empty() ? "0" : id.gi);
  names.alltitles += "<>" + one_line(header.rest);
  names.hit_def += fmt::format(" >{} {}", id.text, one_line(header.rest));
  names.more_deflines.push_back(defline_of(id, header));
}

SubjectNames parsed_names(std::span<const Header> headers, Molecule molecule) {
  const Header& first = headers.front();
  const SeqId id = parse_seq_id(one_line(first.word), molecule);
  SubjectNames names;
  names.seqid = names.allseqid = names.hit_id = id.text;
  names.acc = names.allacc = id.accession;
  names.accver = names.sam_name = id.versioned;
  names.hit_accession = id.text.starts_with("gnl|") ? id.name : id.accession;
  if (!id.gi.empty()) names.gi = names.allgi = id.gi;
  names.hit_def = "No definition line";
  if (!first.rest.empty()) names.title = names.alltitles = names.hit_def = one_line(first.rest);
  names.defline = defline_of(id, first);
  if (first.rest.empty() && molecule == Molecule::kProtein) names.defline += "unnamed protein product";
  for (const Header& header : headers.subspan(1))
    add_header(names, parse_seq_id(one_line(header.word), molecule), header);
  return names;
}

void add_taxa(SubjectNames& names, std::span<const Header> headers, const TaxonNames* known) {
  const auto name_of = [&](TaxonId taxon) { return known != nullptr ? one_line(known->of(taxon)) : "N/A"; };
  std::set<TaxonId> taxa;
  for (const Header& header : headers) taxa.insert(header.taxon);
  if (taxa.size() > 1) taxa.erase(0);
  names.taxids = names.scinames = "";
  for (const TaxonId taxon : taxa) {
    const std::string_view separator = taxon == *taxa.begin() ? "" : ";";
    names.taxids.append(separator).append(std::to_string(taxon));
    names.scinames.append(separator).append(name_of(taxon));
  }
  if (const TaxonId first = headers.front().taxon; first != 0) {
    names.taxid = std::to_string(first);
    names.sciname = name_of(first);
  }
}

}  // namespace

SubjectNames name_subject(const SearchSummary& search, const Hit& hit) {
  if (search.inputs.subjects_are_a_file) return plain_names(search, hit);
  const Database& database = *search.database;
  std::vector<Header> headers = split_headers(hit.title, database.taxa(hit.ordinal));
  if (database.selection().contains(hit.ordinal))
    std::erase_if(headers, [&](const Header& header) { return !database.selection().shows(header); });
  const bool is_parsed = database.has_parsed_seqids(hit.ordinal) && !headers.at(0).word.empty();
  SubjectNames names =
      is_parsed ? parsed_names(headers, database.index().molecule) : plain_names(search, hit);
  add_taxa(names, headers, search.inputs.taxon_names.get());
  return names;
}

std::string numbered_subject(std::uint64_t ordinal) { return "Subject_" + std::to_string(ordinal + 1); }

}  // namespace shardblast
