#include "cli/flags/filter_flags.hpp"

#include "database/names/lists.hpp"
#include "search/select_records.hpp"

namespace shardblast::cli {
namespace {

RecordFilter filter_of(const Value& value) {
  RecordFilter filter{.is_negative = value.flag.starts_with("-negative")};
  if (value.flag.ends_with("list")) {
    (value.flag.ends_with("taxidlist") ? filter.taxidlist : filter.seqidlist) = value.text;
    return filter;
  }
  const std::vector<std::string_view> words = split(value.text, ", ");
  for (const std::string_view word : words) {
    if (const auto taxon = to_taxon(word)) filter.taxids.push_back(*taxon);
  }
  if (words.empty() || filter.taxids.size() < words.size()) value.reject("taxon ids, separated by commas");
  return filter;
}

}  // namespace

FlagGroup filter_flags(FilterRequest& request) {
  const Take take = [&request](const Value& value) {
    if (request.records) fail(Fault::kInput, "{} cannot go with {}", value.flag, flag_of(*request.records));
    request.records = filter_of(value);
  };
  // Flags are taken in the order of this list, so these two find the filter there.
  const Take take_expansion = [&request](const Value& value) {
    const bool is_off = value.boolean();
    if (request.records) request.records->no_taxid_expansion = is_off;
  };
  const Take take_taxonomy = [&request](const Value& value) {
    request.taxonomy = value.text;
    if (request.records) request.records->taxonomy = value.text;
  };
  return {"Part of a database",
          {{"taxids", "ID,...", "search only these taxa and their descendants", take},
           {"taxidlist", "FILE", "the same, from a list of ids", take},
           {"negative_taxids", "ID,...", "search all but these taxa and their descendants", take},
           {"negative_taxidlist", "FILE", "the same, from a list of ids", take},
           {"seqidlist", "FILE",
            "search only these sequences: a list of identifiers, as text or in BLAST+'s binary form", take},
           {"negative_seqidlist", "FILE", "search all but these", take},
           {"gilist", "FILE", "as -seqidlist, for gi numbers", take},
           {"negative_gilist", "FILE", "search all but these", take},
           {"db_soft_mask", "ID", "start no alignment in these masks of a BLAST+ database",
            text_into(request.db_soft_mask)},
           {"db_hard_mask", "ID", "also read their letters as N or X", text_into(request.db_hard_mask)},
           {"no_taxid_expansion", "", "leave out descendants", take_expansion},
           {"taxonomy", "DIR",
            "holds NCBI's taxdb or its taxonomy dump; by default the database's folder, or BLASTDB",
            take_taxonomy}}};
}

}  // namespace shardblast::cli
