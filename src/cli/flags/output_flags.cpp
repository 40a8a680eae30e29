// The flags that choose a format, and what they mean for the search.
#include <algorithm>

#include "cli/flags/search_flags.hpp"
#include "output/formats.hpp"
#include "output/tabular_columns.hpp"
#include "support/output.hpp"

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
  const FormatKind kind = format_kind(format.outfmt, request.options.program);
  if (has_file_for_each_query(kind) && (is_standard_output(request.out) || request.queries.parts > 1)) {
    fail(Fault::kInput, "-outfmt {} writes a file for each query, so it needs -out FILE, and no -query_part",
         static_cast<int>(kind));
  }
  if (is_report(kind)) {
    kept = std::max(format.num_descriptions, format.num_alignments);
  } else {
    kept = count(request.num_alignments, kept);
    if (request.num_descriptions)
      request.notes.emplace_back(
          "warning: -num_descriptions is only for -outfmt 0 to 4; use -max_target_seqs");
  }
  if (kept == 0 && !request.max_target_seqs)
    fail(Fault::kInput, "-num_alignments 0 leaves nothing to report");
}

FlagGroup output_flags(SearchRequest& request) {
  const auto take_format = [&](const Value& value) {
    format_kind(value.text, request.options.program);  // a mistake shows before the database is opened
    request.format.outfmt = value.text;
  };
  return {"Format",
          {{"outfmt", "\"N [WORDS]\"",
            "0 pairwise; 1 to 4 stacked under the query; 5 XML; 6 table, and 7 with comments; 8 ASN.1; 10 "
            "CSV, and "
            "20 with a heading; 11 archive for blast_formatter; 12 as 8, in JSON; 15 JSON and 16 XML2, or 13 "
            "and 14 "
            "with a file for each query; 17 SAM (blastn); 18 organisms. 17 takes SQ for bases and SR for "
            "subjects as "
            "references. 6, 7, 10 and 20 take delim=TEXT, and then any of: " +
                column_names(),
            take_format, "0"},
           {"num_descriptions", "N", "the subjects that formats 0 to 4 list; by default 500",
            number_into<std::uint32_t>(request.num_descriptions, 0, kMostTargetSeqs)},
           {"num_alignments", "N",
            "those whose alignments they show; by default 250. In other formats, -max_target_seqs",
            number_into<std::uint32_t>(request.num_alignments, 0, kMostTargetSeqs)},
           {"line_length", "N", "the columns in each line of their alignments",
            number_into(request.format.line_length), "60"},
           {"html", "", "write formats 0 to 4 as a web page", boolean_into(request.format.html)},
           {"show_gis", "", "name subjects by their gi numbers too", boolean_into(request.format.show_gis)},
           {"parse_deflines", "", "the headers of queries and of -subject start with NCBI's identifiers",
            boolean_into(request.format.parse_deflines)}}};
}

}  // namespace shardblast::cli
