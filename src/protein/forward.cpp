#include "protein/forward.hpp"

#include <algorithm>
#include <cmath>

#include "support/knob.hpp"

namespace shardblast {

ForwardModel::ForwardModel(Letters query, const QueryProfile& profile, const Substitution& matrix)
    : odds_(query.size()), gaps_(profile.gaps), background_(matrix.robinson) {
  for (std::size_t at = 0; at < query.size(); ++at) {
    const bool is_known = profile.frequencies[at] != ResidueVector{};
    for (int a = 0; a < kStandardResidues; ++a)
      odds_[at][a] = is_known ? static_cast<float>(profile.frequencies[at][a] / background_[a]) : 1;
  }
}

double ForwardModel::chance(const Alignment& alignment, Letters subject,
                            const Composition& composition) const {
  static const std::int64_t kSideways = knob("SIDE", 24);
  static const std::int64_t kOnward = knob("ONW", 48);
  static const double kInsertGoesOn = knob("IE", 0.7);
  static const double kSkipGoesOn = knob("DE", 0.7);
  static const double kPriorLetters = knob("PRIOR", 50);
  static const double kFactor = knob("FAC", 1);
  static const double kLoc = knob("LOC", 0);
  constexpr double kCertain = 1e200;

  // The band: the path's diagonals and some more, from a little before it to a little after.
  std::int64_t lowest = INT64_MAX;
  std::int64_t highest = INT64_MIN;
  walk(alignment, [&](Point at, const kernels::Run&) {
    const std::int64_t diagonal = static_cast<std::int64_t>(at.subject) - static_cast<std::int64_t>(at.query);
    lowest = std::min(lowest, diagonal - kSideways);
    highest = std::max(highest, diagonal + kSideways);
  });
  const std::int64_t width = highest - lowest + 1;
  const std::int64_t first =
      std::max<std::int64_t>(0, static_cast<std::int64_t>(alignment.begin.query) - kOnward);
  const std::int64_t end =
      std::min(std::ssize(odds_), static_cast<std::int64_t>(alignment.end.query) + kOnward);

  // Odds are against letters like the subject's own, so that a shared bias earns nothing.
  ResidueVector null{};
  const auto residues = static_cast<double>(composition.residues);
  for (int a = 0; a < kStandardResidues; ++a)
    null[a] =
        (residues * composition.frequencies[a] + kPriorLetters * background_[a]) / (residues + kPriorLetters);
  if (kLoc > 0) {
    const Composition local(
        subject.subspan(alignment.begin.subject, alignment.end.subject - alignment.begin.subject));
    for (int a = 0; a < kStandardResidues; ++a)
      null[a] = (local.residues * local.frequencies[a] + kLoc * null[a]) / (local.residues + kLoc);
  }

  // By diagonal: the paths that may go on to a pair in the next row, and those that may skip that row.
  std::vector<double> to_pair(width + 1);
  std::vector<double> to_skip(width + 1);
  double total = 0;
  for (std::int64_t row = first; row < end && total < kCertain; ++row) {
    double mean = 0;
    for (int a = 0; a < kStandardResidues; ++a) mean += null[a] * odds_[row][a];
    std::array<double, kMatrixSize> odds{};
    odds.fill(1);
    for (int a = 0; a < kStandardResidues; ++a) odds[a] = odds_[row][a] * (1 / mean);
    const double insert = gaps_[row].insert;
    const double skip = gaps_[row].skip;
    const double stay = 1 - insert - skip;
    double inserted = 0;
    const std::int64_t past = std::min(width, std::ssize(subject) - row - lowest);
    for (std::int64_t at = std::max<std::int64_t>(0, -row - lowest); at < past; ++at) {
      const double paired = odds[subject[row + lowest + at]] * (1 + to_pair[at]);
      const double skipped = to_skip[at + 1];
      to_pair[at] = stay * paired + (1 - kSkipGoesOn) * skipped + (1 - kInsertGoesOn) * inserted;
      to_skip[at] = skip * paired + kSkipGoesOn * skipped;
      inserted = insert * paired + kInsertGoesOn * inserted;
      total += paired;
    }
  }
  static const double kM = knob("PM", 1), kN = knob("PN", 0), kL = knob("LAM", 1);
  const double m = static_cast<double>(odds_.size());
  const double n = static_cast<double>(subject.size());
  return kFactor * 175 * std::pow(m / 175, kM) * std::pow(n / 175, kN) *
         std::pow(std::max(total, 1.0) / 1e9, -kL) / 1e9 * 100;
}

}  // namespace shardblast
