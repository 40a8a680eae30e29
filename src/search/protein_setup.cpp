#include "search/protein_setup.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "kernels/block_filter.hpp"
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
