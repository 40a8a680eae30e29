#include "translated/setup.hpp"

#include <algorithm>

#include "protein/setup.hpp"
#include "scoring/ungapped_scale.hpp"

namespace shardblast {
namespace {

void choose_linking(TranslatedScoring& scoring, const Settings& settings) {
  constexpr std::uint32_t kUsualIntron = 122;
  if (!settings.sum_stats) return;
  const std::uint32_t bases =
      settings.max_intron_length == 0 && scoring.has_gaps ? kUsualIntron : settings.max_intron_length;
  scoring.longest_intron = (std::max(bases, 2U) - 2) / 3;
  if (scoring.longest_intron > 0) {
    scoring.linking = Linking::kUneven;
  } else if (!scoring.has_gaps) {
    scoring.linking = Linking::kEven;
  }
}

}  // namespace

TranslatedScoring make_translated_scoring(const Settings& settings, const Selection& database) {
  TranslatedScoring scoring{.protein = make_protein_scoring(settings, database.letters()),
                            .query_code = GeneticCode(settings.query_gencode),
                            .subject_code = GeneticCode(settings.db_gencode),
                            .translates_subject = settings.traits().translates_subjects(),
                            .has_gaps = !settings.ungapped,
                            .space = residue_space(settings, database.letters())};
  scoring.space.sequences = static_cast<double>(std::max<std::uint64_t>(database.records(), 1));
  scoring.ideal = ideal_ungapped_scale(scoring.protein.matrix);
  scoring.ideal.alpha = scoring.protein.statistics.ungapped().alpha;
  scoring.ideal.beta = scoring.protein.statistics.ungapped().beta;
  choose_linking(scoring, settings);
  return scoring;
}

}  // namespace shardblast
