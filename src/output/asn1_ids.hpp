// NCBI's Seq-id.
#pragma once

#include <string>

#include "output/asn1.hpp"
#include "output/report.hpp"
#include "output/search_summary.hpp"

namespace shardblast::asn {

/// Lists of the identifiers of one sequence. Alignments name it by the first.
Value ids_of_query(const SearchSummary& search, const QueryReport& query);
Value ids_of_subject(const SearchSummary& search, const Hit& hit);

/// With its kind and bars, as in FASTA.
std::string id_text(const Value& id);

}  // namespace shardblast::asn
