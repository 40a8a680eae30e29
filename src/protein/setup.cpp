#include "protein/setup.hpp"

#include <algorithm>
#include <cmath>

#include "search/program.hpp"
#include "support/choice.hpp"

namespace shardblast {
namespace {

/// Refuses another program's task.
bool is_for_peptides(const SearchOptions& options) {
  const std::string program(traits_of(options.program).name);
  const std::string task = options.task.value_or(program);
  if (options.program == Program::kTblastx) return choose<bool>("-task", task, {{program, false}});
  if (options.program != Program::kBlastp)
    return choose<bool>("-task", task, {{program, false}, {program + "-fast", false}});
  return choose<bool>("-task", task, {{program, false}, {"blastp-fast", false}, {"blastp-short", true}});
}

SeedRules seed_rules(std::string_view matrix) {
  if (matrix == "BLOSUM45") return {.threshold = 14, .window = 60};
  if (matrix == "BLOSUM80") return {.threshold = 12, .window = 25};
  if (matrix == "PAM30") return {.threshold = 16, .window = 15};
  if (matrix == "PAM70") return {.threshold = 14, .window = 20};
  return {};
}

}  // namespace

CompositionMode composition_of(const SearchOptions& options) {
  return options.comp_based_stats.value_or(
      options.program == Program::kTblastx ? CompositionMode::kOff : CompositionMode::kConditional);
}

std::optional<SegOptions> seg_of(const SearchOptions& options) {
  const bool is_default = !options.seg && options.program != Program::kBlastp && options.seg_by_default;
  return is_default ? SegOptions{} : options.seg;
}

SearchSpace residue_space(const SearchOptions& options, std::uint64_t database_letters) {
  const std::uint64_t residues =
      options.dbsize.value_or(database_letters) / (traits_of(options.program).translates_subjects() ? 3 : 1);
  SearchSpace space{.letters = static_cast<double>(std::max<std::uint64_t>(residues, 1))};
  if (options.searchsp) space.fixed = static_cast<double>(*options.searchsp);
  return space;
}

ProteinScoring make_protein_scoring(const SearchOptions& options, std::uint64_t database_letters) {
  const bool is_short = is_for_peptides(options);
  const Substitution matrix = load_substitution(options.matrix.value_or(is_short ? "PAM30" : "BLOSUM62"));
  const CompositionMode mode = composition_of(options);
  ProteinScoring scoring{
      .matrix = matrix,
      .statistics = {matrix.name, options.gapopen, options.gapextend,
                     residue_space(options, database_letters)},
      .adjuster = {},
      .seeds = seed_rules(matrix.name),
      .evalue = options.evalue,
      .first_pass_evalue = options.evalue * (mode >= CompositionMode::kConditional ? 5 : 1),
      .aligned_rows = options.aligned_rows};
  if (mode != CompositionMode::kOff) scoring.adjuster.emplace(matrix, mode);
  if (options.program != Program::kBlastp)
    scoring.seeds.threshold += options.program == Program::kBlastx ? 1 : 2;
  if (is_short) scoring.seeds.word_size = 2;
  scoring.seeds.x_drop = static_cast<int>(std::ceil(scoring.statistics.ungapped().drop(kUngappedDropBits)));
  return scoring;
}

}  // namespace shardblast
