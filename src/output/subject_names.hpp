// Every identifier, title and taxon that a report prints for a subject.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "database/names/headers.hpp"
#include "database/names/seq_id.hpp"
#include "output/search_summary.hpp"

namespace shardblast {

/// No member may hold a control character; see one_line().
struct SubjectNames {
  // The tabular columns, without their first letter:
  std::string seqid;
  std::string allseqid;
  std::string acc;
  std::string accver;
  std::string allacc;
  std::string gi = "0";
  std::string allgi = "0";
  std::string title = "N/A";
  std::string alltitles = "N/A";
  std::string taxid = "N/A";
  std::string sciname = "N/A";
  std::string comname = "N/A";
  std::string blastname = "N/A";
  std::string skingdom = "N/A";
  std::string taxids = "N/A";
  std::string scinames = "N/A";
  std::string comnames = "N/A";
  std::string blastnames = "N/A";
  std::string skingdoms = "N/A";

  std::string defline;                     ///< the pairwise report's: identifier and title
  std::vector<std::string> more_deflines;  ///< of a record with several headers
  std::string hit_id;                      ///< these three are the XML and JSON reports'
  std::string hit_accession;
  std::string hit_def;
};

/// Needs only the hit's ordinal and title. Safe from many threads.
SubjectNames name_subject(const SearchSummary& search, const Hit& hit);

/// The title's first word, where that serves for every identifier and accession; else empty.
std::string_view plain_id(const SearchSummary& search, const Hit& hit);

/// As XML and JSON give it.
inline std::string hit_accession(const SeqId& id) {
  return id.text.starts_with("gnl|") ? id.name : id.accession;
}

struct HeaderNames {
  std::optional<SeqId> id;  ///< if identifiers are parsed; else `title` is the whole header
  std::string title;
  TaxonId taxon = 0;
};

/// Those of the record's headers that the search shows; one at least.
std::vector<HeaderNames> name_headers(const SearchSummary& search, const Hit& hit);

enum class SamRole { kRead, kReference };

/// Its parsed identifier if SAM allows that in this role, and otherwise a name made of its ordinal.
std::string sam_name(const SearchSummary& search, std::uint64_t ordinal, std::span<const Header> headers,
                     SamRole role);
std::string sam_name(const SearchSummary& search, const Hit& hit, SamRole role);
/// By the SAM specification's patterns for QNAME and RNAME.
bool suits_sam(std::string_view name, SamRole role);

/// BLAST+'s own name for a sequence of a -subject file: Subject_1, Subject_2 and so on.
std::string numbered_subject(std::uint64_t ordinal);

}  // namespace shardblast
