#include "search/protein_setup.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "kernels/block_filter.hpp"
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
  const std::uint64_t residues = options.dbsize.value_or(database_letters) /
                                 (traits_of(options.program).subjects == Molecule::kNucleotide ? 3 : 1);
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

FilterLevel::FilterLevel(const SearchOptions& options, std::uint64_t database_letters, double lambda)
    : slope_(static_cast<std::int32_t>(std::lround((1 << kernels::kTermBits) * std::numbers::ln2 / lambda))) {
  if (options.sensitivity == Sensitivity::kExhaustive) return;
  // In a larger database a hit needs a higher score for the same E-value, so the filter can ask for more.
  // Past the highest level, scoring the survivors costs too little to matter. docs/blastp.md has the
  // measurements.
  constexpr double kLevelAtReference = 0;
  constexpr double kReferenceLetters = 2e7;
  constexpr double kRisePerLog = 0.45;
  constexpr double kHighestLevel = 2.5;
  constexpr std::array kShift{1.5, 0.0, -1.5};  // fast, default, high
  const auto letters =
      static_cast<double>(std::min(database_letters, options.dbsize.value_or(database_letters)));
  const double level =
      std::min(kHighestLevel, kLevelAtReference + kRisePerLog * std::log(letters / kReferenceLetters)) +
      kShift.at(static_cast<std::size_t>(options.sensitivity));
  level_ = static_cast<std::int32_t>(std::lround((1 << kernels::kTermBits) * level / lambda));
}

std::optional<std::int32_t> FilterLevel::query_term(std::size_t query_length) const {
  // Blocks are too coarse for a peptide: its alignment's ends would decide.
  constexpr std::size_t kShortestFiltered = std::size_t{4} * kernels::kBlock;
  if (!level_ || query_length < kShortestFiltered) return std::nullopt;
  return *level_ + kernels::length_term(static_cast<std::uint32_t>(query_length), slope_);
}

}  // namespace shardblast
