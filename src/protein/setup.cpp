#include "protein/setup.hpp"

#include <algorithm>
#include <cmath>

namespace shardblast {
namespace {

SeedRules rules_of_matrix(std::string_view matrix) {
  if (matrix == "BLOSUM45") return {.threshold = 14, .window = 60};
  if (matrix == "BLOSUM80") return {.threshold = 12, .window = 25};
  if (matrix == "PAM30") return {.threshold = 16, .window = 15};
  if (matrix == "PAM70") return {.threshold = 14, .window = 20};
  return {};
}

SeedRules usual_rules(const Settings& settings, const Substitution& matrix) {
  SeedRules rules = rules_of_matrix(matrix.name);
  if (settings.program != Program::kBlastp) rules.threshold += settings.program == Program::kBlastx ? 1 : 2;
  if (settings.task == Task::kShort) rules.word_size = 2;
  return rules;
}

SeedRules seed_rules(const Settings& settings, const Substitution& matrix) {
  constexpr std::uint32_t kLongestWord = 3;
  constexpr std::uint32_t kFastWord = 5;
  constexpr double kOutOfReach = 1e6;
  SeedRules rules = usual_rules(settings, matrix);
  rules.window = static_cast<int>(std::min<double>(settings.window_size.value_or(rules.window), kOutOfReach));
  rules.word_size = std::min(settings.word_size, kLongestWord);
  const double threshold = std::min(settings.threshold.value_or(rules.threshold), kOutOfReach);
  const std::uint32_t asked =
      settings.task == Task::kFast && settings.word_size == kLongestWord ? kFastWord : settings.word_size;
  if (asked <= kLongestWord) {
    rules.threshold = static_cast<int>(threshold);
  } else if (settings.threshold || asked < kFastWord) {
    // Three letters stand for a longer word, with their share of its threshold. By default, BLAST+ gives
    // words of five or more so high a threshold that the usual ones find more.
    rules.threshold =
        std::min(rules.threshold, static_cast<int>(std::ceil(threshold * kLongestWord / asked)));
  }
  return rules;
}

}  // namespace

bool asks_for_more_seeds(const Settings& settings, const Substitution& matrix) {
  const SeedRules usual = usual_rules(settings, matrix);
  const SeedRules asked = seed_rules(settings, matrix);
  return asked.word_size < usual.word_size || asked.threshold < usual.threshold || asked.window == 0 ||
         asked.window > usual.window || settings.xdrop_ungap > Drops{}.gapless;
}

SearchSpace residue_space(const Settings& settings, std::uint64_t database_letters) {
  const std::uint64_t residues =
      settings.dbsize.value_or(database_letters) / (settings.traits().translates_subjects() ? 3 : 1);
  SearchSpace space{.letters = static_cast<double>(std::max<std::uint64_t>(residues, 1))};
  if (settings.searchsp) space.fixed = static_cast<double>(*settings.searchsp);
  return space;
}

ProteinScoring make_protein_scoring(const Settings& settings, std::uint64_t database_letters) {
  const Substitution matrix = load_substitution(settings.matrix);
  const CompositionMode mode = settings.comp_based_stats;
  ProteinScoring scoring{
      .matrix = matrix,
      .statistics = {matrix.name, settings.gapopen, settings.gapextend,
                     residue_space(settings, database_letters)},
      .adjuster = {},
      .seeds = seed_rules(settings, matrix),
      .evalue = settings.evalue,
      .first_pass_evalue = settings.evalue * (mode >= CompositionMode::kConditional ? 5 : 1),
      .aligned_rows = settings.aligned_rows,
      .drops = {settings.xdrop_ungap, settings.xdrop_gap, settings.xdrop_gap_final},
      .seeks_every_optimum = settings.use_sw_tback};
  if (mode != CompositionMode::kOff) scoring.adjuster.emplace(matrix, mode);
  if (settings.profile) {
    scoring.trigger_bits = settings.profile->gap_trigger;
    scoring.profiles.emplace(matrix, scoring.statistics.gapped());
    scoring.sums_paths = settings.profile->msa.has_value();
    // A sum of paths may be significant where the best path is not.
    constexpr double kWorthASum = 30;
    if (scoring.sums_paths) scoring.first_pass_evalue = std::max(settings.evalue, kWorthASum);
  }
  // As in BLAST+, a final round with the same scores goes at least as far as the first.
  if (!scoring.adjuster) scoring.drops.final = std::max(scoring.drops.final, scoring.drops.first);
  scoring.seeds.x_drop =
      static_cast<int>(std::ceil(scoring.statistics.ungapped().drop(scoring.drops.gapless)));
  return scoring;
}

}  // namespace shardblast
