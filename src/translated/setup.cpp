#include "translated/setup.hpp"

#include <algorithm>

#include "protein/setup.hpp"
#include "scoring/ungapped_scale.hpp"
#include "search/program.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

void choose_linking(TranslatedScoring& scoring, const SearchOptions& options) {
  constexpr std::uint32_t kUsualIntron = 122;
  if (!options.sum_stats) return;
  const std::uint32_t bases =
      options.max_intron_length == 0 && scoring.has_gaps ? kUsualIntron : options.max_intron_length;
  scoring.longest_intron = (std::max(bases, 2U) - 2) / 3;
  if (scoring.longest_intron > 0) {
    scoring.linking = Linking::kUneven;
  } else if (!scoring.has_gaps) {
    scoring.linking = Linking::kEven;
  }
}

}  // namespace

TranslatedScoring make_translated_scoring(const SearchOptions& options, const Selection& database) {
  const bool has_gaps = options.program != Program::kTblastx && !options.ungapped;
  if (!has_gaps && composition_of(options) != CompositionMode::kOff)
    fail(Fault::kInput, "composition statistics need gaps; add -comp_based_stats 0 to -ungapped");
  if (options.program == Program::kTblastx && options.max_intron_length > 0)
    fail(Fault::kInput, "-max_intron_length is only for blastx and tblastn");
  TranslatedScoring scoring{.protein = make_protein_scoring(options, database.letters()),
                            .query_code = GeneticCode(options.query_gencode),
                            .subject_code = GeneticCode(options.db_gencode),
                            .translates_subject = traits_of(options.program).translates_subjects(),
                            .has_gaps = has_gaps,
                            .space = residue_space(options, database.letters())};
  scoring.space.sequences = static_cast<double>(std::max<std::uint64_t>(database.records(), 1));
  scoring.ideal = ideal_ungapped_scale(scoring.protein.matrix);
  scoring.ideal.alpha = scoring.protein.statistics.ungapped().alpha;
  scoring.ideal.beta = scoring.protein.statistics.ungapped().beta;
  choose_linking(scoring, options);
  return scoring;
}

}  // namespace shardblast
