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

/// In a larger database a hit needs a higher score for the same E-value, so the filters can ask for more; a
/// higher -evalue works like a smaller database.
double effective_letters(const Settings& settings, std::uint64_t database_residues) {
  constexpr double kUsualEvalue = 10;
  return static_cast<double>(std::min(database_residues, settings.dbsize.value_or(database_residues))) /
         std::max(1.0, settings.evalue / kUsualEvalue);
}

/// At the usual level 4 to 5 cells in 100 survive. It holds up to the size of Swiss-Prot, where a search is
/// short anyway. Past the highest level, the survivors cost too little to matter.
double block_level(double letters) {
  constexpr double kUsualLevel = -0.35;
  constexpr double kHighestLevel = 1.9;
  constexpr double kLeastUsualLetters = 4e7;
  constexpr double kMostUsualLetters = 2.5e8;
  constexpr double kFallPerLog = 0.45;
  constexpr double kRisePerLog = 0.95;
  if (letters < kLeastUsualLetters) return kUsualLevel + kFallPerLog * std::log(letters / kLeastUsualLetters);
  return std::clamp(kUsualLevel + kRisePerLog * std::log(letters / kMostUsualLetters), kUsualLevel,
                    kHighestLevel);
}

/// A band must score about four fifths of what the weakest hit needs. That makes a lower level for the block
/// filter affordable, which wins back the hits that the band loses. In a small database it would reject too
/// little to pay.
std::optional<BandLevels> band_levels(double letters, double shift) {
  constexpr double kLowering = 0.8;
  constexpr double kLevelAtOneLetter = -15.5;
  constexpr double kRisePerLog = 1.1;
  constexpr double kLeastLead = 4;
  constexpr double kMostLead = 6.5;
  const double marking = block_level(letters) - kLowering;
  const double lead = std::min(kLevelAtOneLetter + kRisePerLog * std::log(letters) - marking, kMostLead);
  if (lead < kLeastLead) return std::nullopt;
  return BandLevels{marking + lead + shift, lead};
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
  const double letters = effective_letters(settings, database_residues);
  const double own_shift = shift - (is_lenient ? kLevelStep : 0);
  return {.level = block_level(letters) + own_shift, .band = band_levels(letters, own_shift)};
}

}  // namespace shardblast
