// Karlin and Altschul's (1990) constants for one query's composition, against Robinson's frequencies.
#pragma once

#include <optional>
#include <span>

#include "scoring/score_scale.hpp"
#include "scoring/substitution.hpp"

namespace shardblast {

/// Gives lambda, K and the entropy. X and O do not count. There are none unless the expected score is
/// negative and some score is positive. A `ceiling` stands in for a scale with a higher lambda, which saves
/// most of the work.
std::optional<ScoreScale> fit_ungapped_scale(const Substitution& matrix, Letters query,
                                             const std::optional<ScoreScale>& ceiling);

/// The same, several times sooner, but K is only so close that score(bits) has the right whole part.
std::optional<ScoreScale> estimate_ungapped_scale(const Substitution& matrix, Letters query,
                                                  const std::optional<ScoreScale>& ceiling, double bits);

/// As fit_ungapped_scale(), from the chance of each score from `lowest` up.
std::optional<ScoreScale> fit_ungapped_scale(int lowest, std::span<const double> chances,
                                             const std::optional<ScoreScale>& ceiling);

/// The same for a query that has Robinson's frequencies too.
ScoreScale ideal_ungapped_scale(const Substitution& matrix);

}  // namespace shardblast
