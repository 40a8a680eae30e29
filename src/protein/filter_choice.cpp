#include "protein/filter_choice.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "protein/setup.hpp"

namespace shardblast {
namespace {

constexpr double kLevelStep = 1.5;
/// For -sensitivity fast, default and high.
constexpr std::array kLevelShift{kLevelStep, 0.0, -kLevelStep};
constexpr std::array<std::uint32_t, 3> kShapeCount{2, 4, 8};
/// Of the pairs that BLAST+ finds at E <= 1e-3, this alone would lose 3 to 5 in 100.
constexpr double kSpacedLevel = 6.5;

/// In a larger database a hit needs a higher score for the same E-value, so the filter can ask for more; a
/// higher -evalue works like a smaller database. At the usual level 4 to 5 cells in 100 survive, and cost
/// about as much as the filter. It holds up to the size of Swiss-Prot, where a search is short anyway. Past
/// the highest level, the survivors cost too little to matter.
double block_level(const Settings& settings, std::uint64_t database_residues) {
  constexpr double kUsualLevel = -0.35;
  constexpr double kHighestLevel = 1.9;
  constexpr double kLeastUsualLetters = 4e7;
  constexpr double kMostUsualLetters = 2.5e8;
  constexpr double kFallPerLog = 0.45;
  constexpr double kRisePerLog = 0.95;
  constexpr double kUsualEvalue = 10;

  const double letters =
      static_cast<double>(std::min(database_residues, settings.dbsize.value_or(database_residues))) /
      std::max(1.0, settings.evalue / kUsualEvalue);
  if (letters < kLeastUsualLetters) return kUsualLevel + kFallPerLog * std::log(letters / kLeastUsualLetters);
  return std::clamp(kUsualLevel + kRisePerLog * std::log(letters / kMostUsualLetters), kUsualLevel,
                    kHighestLevel);
}

}  // namespace

FilterChoice choose_filter(const Settings& settings, const Substitution& matrix,
                           std::uint64_t database_residues) {
  if (settings.sensitivity == Sensitivity::kExhaustive) return {};
  const auto sensitivity = static_cast<std::size_t>(settings.sensitivity);
  const double shift = kLevelShift.at(sensitivity);
  const bool wants_more = asks_for_more_seeds(settings, matrix);
  if (settings.task == Task::kFast && !wants_more) return {kSpacedLevel + shift, kShapeCount.at(sensitivity)};
  // These are for matches about as short as a block, however long the query, and PAM's low scores for what
  // else lies in the block would hide them.
  if (settings.task == Task::kShort || settings.word_size == 2 || matrix.name == "PAM30") return {};
  const bool is_lenient = wants_more || matrix.name == "PAM70";
  return {block_level(settings, database_residues) + shift - (is_lenient ? kLevelStep : 0)};
}

}  // namespace shardblast
