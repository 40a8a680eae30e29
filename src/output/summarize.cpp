#include "output/summarize.hpp"

#include <utility>

#include "nucleotide/setup.hpp"
#include "protein/setup.hpp"
#include "search/program.hpp"
#include "translated/setup.hpp"

namespace shardblast {
namespace {

void add_protein_scoring(SearchSummary& summary, const SearchOptions& options,
                         const ProteinScoring& scoring) {
  summary.matrix = scoring.matrix.name;
  summary.scores = scoring.matrix.scores;
  summary.gaps = scoring.statistics.gaps();
  summary.ungapped = scoring.statistics.ungapped();
  summary.gapped = scoring.statistics.gapped();
  summary.composition = composition_of(options);
  summary.threshold = scoring.seeds.threshold;
  summary.window = static_cast<std::uint32_t>(scoring.seeds.window);
  summary.masks_low_complexity = seg_of(options).has_value();
  summary.masks_softly = options.soft_masking.value_or(false);
}

void add_translated_scoring(SearchSummary& summary, const SearchOptions& options) {
  const TranslatedScoring scoring = make_translated_scoring(options, summary.database->selection());
  add_protein_scoring(summary, options, scoring.protein);
  summary.has_gaps = scoring.has_gaps;
  if (!scoring.has_gaps) summary.gapped = summary.ungapped = scoring.ideal;
  summary.counts_linked = !scoring.has_gaps && scoring.linking != Linking::kNone;
  summary.query_gencode = options.query_gencode;
  summary.db_gencode = options.db_gencode;
}

void add_nucleotide_scoring(SearchSummary& summary, const SearchOptions& options) {
  const NucleotideSetup setup(options, summary.database->selection());
  const NucleotideScoring& scoring = setup.scoring();
  summary.is_megablast = options.task.value_or("megablast") == "megablast";
  summary.reward = scoring.matrix[0][0] / scoring.scale;
  summary.penalty = scoring.matrix[0][1] / scoring.scale;
  summary.gaps = nucleotide_gap_costs(options);
  summary.ungapped = scoring.statistics.ungapped();
  summary.gapped = scoring.statistics.gapped();
  summary.has_gaps = scoring.gapped;
  summary.window = setup.words().front().two_hit_window;
  summary.masks_low_complexity = options.dust.has_value();
  summary.masks_softly = options.soft_masking.value_or(true);
}

}  // namespace

SearchSummary summarize_search(const SearchOptions& options, const Database& database, SearchInputs inputs) {
  const ProgramTraits& program = traits_of(options.program);
  const bool is_blastn = options.program == Program::kBlastn;
  SearchSummary summary{
      .inputs = std::move(inputs),
      .database = &database,
      .program = program.name,
      .aligns_bases = is_blastn,
      .translates_query = program.translates_queries(),
      .translates_subject = program.translates_subjects(),
      .evalue = options.evalue,
      .query_loc = options.query_loc,
      .space = {.letters = static_cast<double>(options.dbsize.value_or(database.selection().letters())),
                .sequences = static_cast<double>(database.selection().records())}};
  if (options.searchsp) summary.space.fixed = static_cast<double>(*options.searchsp);
  if (is_blastn) {
    add_nucleotide_scoring(summary, options);
  } else if (options.program == Program::kBlastp) {
    add_protein_scoring(summary, options, make_protein_scoring(options, database.selection().letters()));
  } else {
    add_translated_scoring(summary, options);
  }
  return summary;
}

}  // namespace shardblast
