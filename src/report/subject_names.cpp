#include "report/subject_names.hpp"

#include "report/titles.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast {

SubjectNames name_subject(const SearchSummary& search, const Hit& hit) {
  constexpr int kNoTaxon = 0;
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
  if (!is_file) {
    if (!hit.title.empty()) names.title = names.alltitles = names.defline;
    names.taxids = std::to_string(kNoTaxon);
  }
  return names;
}

std::string numbered_subject(std::uint64_t ordinal) { return "Subject_" + std::to_string(ordinal + 1); }

}  // namespace shardblast
