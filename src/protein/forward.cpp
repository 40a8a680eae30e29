#include "protein/forward.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace shardblast {
namespace {

/// The chances of a gap in either sequence, and of its going on.
constexpr double kOpens = 0.02;
constexpr double kGoesOn = 0.7;
/// How far the band reaches beyond the HSP, in diagonals and in positions. A wider one finds no more.
constexpr std::int64_t kSideways = 24;
constexpr std::int64_t kOnward = 48;
/// What a pair of related letters adds to the logarithm of a sum.
constexpr double kNatsPerPair = 0.3;

}  // namespace

ForwardModel::ForwardModel(Letters query, const QueryProfile* profile, const Substitution& matrix)
    : odds_(query.size()) {
  for (std::size_t at = 0; at < query.size(); ++at) {
    odds_[at].fill(1);
    if (query[at] == residue('X')) continue;
    ResidueVector chances = profile != nullptr ? profile->frequencies[at] : ResidueVector{};
    const bool is_known = chances != ResidueVector{};
    double sum = 0;
    for (int a = 0; a < kStandardResidues; ++a) {
      if (!is_known) chances[a] = matrix.robinson[a] * std::exp(matrix.log_odds[query[at]][a]);
      sum += chances[a];
    }
    for (int a = 0; a < kStandardResidues; ++a)
      odds_[at][a] = static_cast<float>(chances[a] / (sum * matrix.robinson[a]));
  }
}

/// As HMMER's second null model: the subject's letters against the mean of the positions that they meet.
double ForwardModel::bias(const Alignment& alignment, Letters subject) const {
  constexpr double kPrior = 1.0 / 256;
  constexpr double kMostNats = 400;  // short of overflow
  const auto rows =
      std::span(odds_).subspan(alignment.begin.query, alignment.end.query - alignment.begin.query);
  std::array<float, kStandardResidues> sums{};
  for (const auto& row : rows) {
    for (int a = 0; a < kStandardResidues; ++a) sums[a] += row[a];
  }
  std::array<int, kMatrixSize> counts{};
  for (std::size_t at = alignment.begin.subject; at < alignment.end.subject; ++at) ++counts[subject[at]];
  double nats = 0;
  for (int a = 0; a < kStandardResidues; ++a)
    nats += counts[a] * std::log(sums[a] / static_cast<double>(rows.size()));
  return 1 + kPrior * std::exp(std::min(nats, kMostNats));
}

double ForwardModel::evalue(const Alignment& alignment, Letters subject, double letters) const {
  constexpr double kLowestEvalue = 1e-20;
  const double by_chance = sum_by_chance(alignment, subject, letters);
  return by_chance / sum_in_band(alignment, subject, by_chance / kLowestEvalue);
}

std::optional<double> ForwardModel::evalue_above(double limit, const Alignment& alignment, Letters subject,
                                                 double letters) const {
  const double by_chance = sum_by_chance(alignment, subject, letters);
  const double enough = by_chance / limit;
  if (sum_on_path(alignment, subject, enough) >= enough) return std::nullopt;
  const double sum = sum_in_band(alignment, subject, enough);
  return sum < enough ? std::optional(by_chance / sum) : std::nullopt;
}

/// The odds have a mean of 1. So by renewal theory, a sum of z or more starts in a cell with the chance
/// 1 / (kNatsPerPair z).
double ForwardModel::sum_by_chance(const Alignment& alignment, Letters subject, double letters) const {
  return bias(alignment, subject) * static_cast<double>(odds_.size()) * letters / kNatsPerPair;
}

double ForwardModel::sum_on_path(const Alignment& alignment, Letters subject, double enough) const {
  double total = 1;
  double paired = 0;
  double to_pair = 0;
  walk(alignment, [&](Point at, const kernels::Run& run) {
    if (run.step != kernels::Step::kPair) {
      to_pair = (1 - kGoesOn) * kOpens * std::exchange(paired, 0);
      for (std::uint32_t offset = 1; offset < run.length; ++offset) to_pair *= kGoesOn;
      return;
    }
    for (std::uint32_t offset = 0; offset < run.length && total < enough; ++offset) {
      paired = odds_[at.query + offset][subject[at.subject + offset]] * (1 + to_pair);
      to_pair = (1 - 2 * kOpens) * paired;
      total += paired;
    }
  });
  return total;
}

double ForwardModel::sum_in_band(const Alignment& alignment, Letters subject, double enough) const {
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

  // By diagonal: the paths that may go on to a pair in the next row, and those that may skip that row.
  std::vector<double> to_pair(width + 1);
  std::vector<double> to_skip(width + 1);
  double total = 1;
  for (std::int64_t row = first; row < end && total < enough; ++row) {
    const auto& odds = odds_[row];
    double inserted = 0;
    const std::int64_t past = std::min(width, std::ssize(subject) - row - lowest);
    for (std::int64_t at = std::max<std::int64_t>(0, -row - lowest); at < past; ++at) {
      const double paired = odds[subject[row + lowest + at]] * (1 + to_pair[at]);
      const double skipped = to_skip[at + 1];
      to_pair[at] = (1 - 2 * kOpens) * paired + (1 - kGoesOn) * (skipped + inserted);
      to_skip[at] = kOpens * paired + kGoesOn * skipped;
      inserted = kOpens * paired + kGoesOn * inserted;
      total += paired;
    }
  }
  return total;
}

}  // namespace shardblast
