#include "search/protein_setup.hpp"

#include <cmath>

#include "support/choice.hpp"

namespace shardblast {
namespace {

constexpr double kUngappedDropBits = 7;

SeedRules seed_rules(std::string_view matrix) {
  if (matrix == "BLOSUM45") return {.threshold = 14, .window = 60};
  if (matrix == "BLOSUM80") return {.threshold = 12, .window = 25};
  if (matrix == "PAM30") return {.threshold = 16, .window = 15};
  if (matrix == "PAM70") return {.threshold = 14, .window = 20};
  return {};
}

}  // namespace

ProteinScoring make_protein_scoring(const SearchOptions& options, std::uint64_t database_letters) {
  const bool is_short =
      choose<bool>("-task", options.task.value_or("blastp"), {{"blastp", false}, {"blastp-short", true}});
  const Substitution matrix = load_substitution(options.matrix.value_or(is_short ? "PAM30" : "BLOSUM62"));
  SearchSpace space{.letters = static_cast<double>(options.dbsize.value_or(database_letters))};
  if (options.searchsp) space.fixed = static_cast<double>(*options.searchsp);
  const CompositionMode mode = options.comp_based_stats.value_or(CompositionMode::kConditional);
  ProteinScoring scoring{
      .matrix = matrix,
      .statistics = {matrix.name, options.gapopen, options.gapextend, space},
      .adjuster = {},
      .seeds = seed_rules(matrix.name),
      .evalue = options.evalue,
      .first_pass_evalue = options.evalue * (mode >= CompositionMode::kConditional ? 5 : 1),
      .aligned_rows = options.aligned_rows};
  if (mode != CompositionMode::kOff) scoring.adjuster.emplace(matrix, mode);
  if (is_short) scoring.seeds.word_size = 2;
  scoring.seeds.x_drop = static_cast<int>(std::ceil(scoring.statistics.ungapped().drop(kUngappedDropBits)));
  return scoring;
}

}  // namespace shardblast
