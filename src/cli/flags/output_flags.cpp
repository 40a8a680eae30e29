// The flags that choose a format, and what they mean for the search.
#include <algorithm>

#include "cli/flags/search_flags.hpp"
#include "output/formats.hpp"
#include "output/summarize.hpp"
#include "output/tabular_columns.hpp"

namespace shardblast::cli {
namespace {

/// Sets how many subjects the search keeps, by BLAST+'s rules.
PairwiseLayout settle_counts(SearchRequest& request) {
  if (request.max_target_seqs && (request.num_descriptions || request.num_alignments)) {
    fail(Fault::kInput, "-max_target_seqs cannot go with -{}",
         request.num_alignments ? "num_alignments" : "num_descriptions");
  }
  const PairwiseLayout usual;
  const auto count = [&](std::optional<std::uint32_t> given, std::uint32_t fallback) {
    return request.max_target_seqs.value_or(given.value_or(fallback));
  };
  const PairwiseLayout layout{count(request.num_descriptions, usual.descriptions),
                              count(request.num_alignments, usual.alignments), request.line_length};
  std::uint32_t& kept = request.options.max_target_seqs;
  if (format_kind(request.outfmt, request.options.program) == FormatKind::kPairwise) {
    kept = std::max(layout.descriptions, layout.alignments);
  } else {
    kept = count(request.num_alignments, kept);
    if (request.num_descriptions)
      request.notes.emplace_back("warning: -num_descriptions is only for -outfmt 0; use -max_target_seqs");
  }
  if (kept == 0 && !request.max_target_seqs)
    fail(Fault::kInput, "-num_alignments 0 leaves nothing to report");
  return layout;
}

}  // namespace

FlagGroup output_flags(SearchRequest& request) {
  const auto take_format = [&](const Value& value) {
    format_kind(value.text, request.options.program);  // a mistake shows before the database is opened
    request.outfmt = value.text;
  };
  return {
      "Format",
      {{"outfmt", "\"N [WORDS]\"",
        "0 pairwise, 5 XML, 6 table, 7 table with comments, 10 CSV, 15 JSON or 17 SAM (blastn). 17 takes SQ "
        "for bases and SR for subjects as references. 6, 7 and 10 take delim=TEXT, and then any of: " +
            column_names(),
        take_format, "0"},
       {"num_descriptions", "N", "the subjects that format 0 lists; by default 500",
        number_into<std::uint32_t>(request.num_descriptions, 0, kMostTargetSeqs)},
       {"num_alignments", "N",
        "those whose alignments it shows; by default 250. In other formats, -max_target_seqs",
        number_into<std::uint32_t>(request.num_alignments, 0, kMostTargetSeqs)},
       {"line_length", "N", "the columns in each line of its alignments",
        number_into<std::uint32_t>(request.line_length, 1), "60"}}};
}

std::unique_ptr<Format> open_format(SearchRequest& request, const Database& database, const Notify& notify) {
  const PairwiseLayout layout = settle_counts(request);
  for (const std::string& note : request.notes) notify(note);
  const SearchInputs inputs{.queries = request.query,
                            .subjects = request.subject.value_or(request.database.value_or("")),
                            .subjects_are_a_file = request.subject.has_value(),
                            .taxon_names = request.taxon_names};
  auto format = make_format(request.outfmt, summarize_search(resolve(request.options), database, inputs),
                            layout, notify);
  request.options.aligned_rows = format->needs_aligned_rows();
  request.options.query_masks = format->shows_masks();
  return format;
}

}  // namespace shardblast::cli
