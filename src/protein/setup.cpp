#include "protein/setup.hpp"

#include <algorithm>
#include <cmath>

namespace shardblast {
namespace {

SeedRules seed_rules(std::string_view matrix) {
  if (matrix == "BLOSUM45") return {.threshold = 14, .window = 60};
  if (matrix == "BLOSUM80") return {.threshold = 12, .window = 25};
  if (matrix == "PAM30") return {.threshold = 16, .window = 15};
  if (matrix == "PAM70") return {.threshold = 14, .window = 20};
  return {};
}

}  // namespace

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
      .seeds = seed_rules(matrix.name),
      .evalue = settings.evalue,
      .first_pass_evalue = settings.evalue * (mode >= CompositionMode::kConditional ? 5 : 1),
      .aligned_rows = settings.aligned_rows};
  if (mode != CompositionMode::kOff) scoring.adjuster.emplace(matrix, mode);
  if (settings.program != Program::kBlastp)
    scoring.seeds.threshold += settings.program == Program::kBlastx ? 1 : 2;
  if (settings.task == Task::kShort) scoring.seeds.word_size = 2;
  scoring.seeds.x_drop =
      static_cast<int>(std::ceil(scoring.statistics.ungapped().drop(scoring.drops.gapless)));
  return scoring;
}

}  // namespace shardblast
