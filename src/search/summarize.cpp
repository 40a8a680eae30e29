#include "search/summarize.hpp"

#include <utility>

#include "nucleotide/setup.hpp"
#include "protein/setup.hpp"
#include "translated/setup.hpp"

namespace shardblast {
namespace {

void add_protein_scoring(SearchSummary& summary, const Settings& settings, const ProteinScoring& scoring) {
  summary.matrix = scoring.matrix.name;
  summary.scores = scoring.matrix.scores;
  summary.gaps = scoring.statistics.gaps();
  summary.ungapped = scoring.statistics.ungapped();
  summary.gapped = scoring.statistics.gapped();
  summary.composition = settings.comp_based_stats;
  summary.threshold = scoring.seeds.threshold;
  summary.window = static_cast<std::uint32_t>(scoring.seeds.window);
  summary.masks_low_complexity = settings.seg.has_value();
  summary.masks_softly = settings.soft_masking;
}

void add_translated_scoring(SearchSummary& summary, const Settings& settings) {
  const TranslatedScoring scoring = make_translated_scoring(settings, *summary.selection);
  add_protein_scoring(summary, settings, scoring.protein);
  summary.has_gaps = scoring.has_gaps;
  if (!scoring.has_gaps) summary.gapped = summary.ungapped = scoring.ideal;
  summary.counts_linked = !scoring.has_gaps && scoring.linking != Linking::kNone;
  summary.query_gencode = settings.query_gencode;
  summary.db_gencode = settings.db_gencode;
}

void add_nucleotide_scoring(SearchSummary& summary, const Settings& settings) {
  const NucleotideSetup setup(settings, *summary.selection);
  summary.is_megablast = settings.task == Task::kMegablast;
  summary.reward = settings.reward;
  summary.penalty = settings.penalty;
  summary.gaps = setup.rules().gap_costs;
  summary.ungapped = setup.statistics().ungapped();
  summary.gapped = setup.statistics().gapped();
  summary.has_gaps = !settings.ungapped;
  summary.window = settings.window_size.value();
  summary.masks_low_complexity = settings.dust.has_value();
  summary.masks_softly = settings.soft_masking;
}

}  // namespace

SearchSummary summarize_search(const Settings& settings, const Database& database, const Selection& selection,
                               SearchInputs inputs) {
  const ProgramTraits& program = settings.traits();
  const bool is_blastn = settings.program == Program::kBlastn;
  SearchSummary summary{
      .inputs = std::move(inputs),
      .database = &database,
      .selection = &selection,
      .totals = database.totals(),
      .program = program.name,
      .aligns_bases = is_blastn,
      .translates_query = program.translates_queries(),
      .translates_subject = program.translates_subjects(),
      .evalue = settings.evalue,
      .most_hits = settings.max_target_seqs,
      .query_loc = settings.query_loc,
      .space = {.letters = static_cast<double>(settings.dbsize.value_or(selection.letters())),
                .sequences = static_cast<double>(selection.records())}};
  if (settings.profile && settings.program == Program::kBlastp) summary.program = "psiblast";
  if (settings.profile && settings.program == Program::kTblastn) summary.program = "psitblastn";
  if (settings.searchsp) summary.space.fixed = static_cast<double>(*settings.searchsp);
  if (is_blastn) {
    add_nucleotide_scoring(summary, settings);
  } else if (settings.program == Program::kBlastp && !settings.ungapped) {
    add_protein_scoring(summary, settings, make_protein_scoring(settings, selection.letters()));
  } else {
    add_translated_scoring(summary, settings);
  }
  return summary;
}

}  // namespace shardblast
