// The flags that choose a format, and what they mean for the search.
#include <algorithm>

#include "cli/flags/search_flags.hpp"
#include "output/formats.hpp"
#include "output/tabular_columns.hpp"

namespace shardblast::cli {

void settle_counts(SearchRequest& request) {
  if (request.max_target_seqs && (request.num_descriptions || request.num_alignments)) {
    fail(Fault::kInput, "-max_target_seqs cannot go with -{}",
         request.num_alignments ? "num_alignments" : "num_descriptions");
  }
  const auto count = [&](std::optional<std::uint32_t> given, std::uint32_t fallback) {
    return request.max_target_seqs.value_or(given.value_or(fallback));
  };
  FormatOptions& format = request.format;
  format.num_descriptions = count(request.num_descriptions, format.num_descriptions);
  format.num_alignments = count(request.num_alignments, format.num_alignments);
  std::uint32_t& kept = request.options.max_target_seqs;
  if (format_kind(request.format.outfmt, request.options.program) == FormatKind::kPairwise) {
    kept = std::max(format.num_descriptions, format.num_alignments);
  } else {
    kept = count(request.num_alignments, kept);
    if (request.num_descriptions)
      request.notes.emplace_back("warning: -num_descriptions is only for -outfmt 0; use -max_target_seqs");
  }
  if (kept == 0 && !request.max_target_seqs)
    fail(Fault::kInput, "-num_alignments 0 leaves nothing to report");
}

FlagGroup output_flags(SearchRequest& request) {
  const auto take_format = [&](const Value& value) {
    format_kind(value.text, request.options.program);  // a mistake shows before the database is opened
    request.format.outfmt = value.text;
  };
  return {
      "Format",
      {{"outfmt", "\"N [WORDS]\"",
        "0 pairwise, 5 XML, 6 table, 7 table with comments, 10 CSV, 15 JSON, 17 SAM (blastn) or 20 CSV with "
        "a heading. 17 takes SQ for bases and SR for subjects as references. 6, 7, 10 and 20 take "
        "delim=TEXT, and then any of: " +
            column_names(),
        take_format, "0"},
       {"num_descriptions", "N", "the subjects that format 0 lists; by default 500",
        number_into<std::uint32_t>(request.num_descriptions, 0, kMostTargetSeqs)},
       {"num_alignments", "N",
        "those whose alignments it shows; by default 250. In other formats, -max_target_seqs",
        number_into<std::uint32_t>(request.num_alignments, 0, kMostTargetSeqs)},
       {"line_length", "N", "the columns in each line of its alignments",
        number_into(request.format.line_length), "60"}}};
}

}  // namespace shardblast::cli
