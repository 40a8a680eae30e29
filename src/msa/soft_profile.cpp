#include "msa/soft_profile.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "support/knob.hpp"

namespace shardblast {
namespace {

struct Tally {
  std::array<int, kAbsent + 1> counts{};
  int letters = 0;  ///< distinct standard ones
  int rows = 0;     ///< that have one
  ResidueVector weights{};
  double inserts = 0;
  double skips = 0;
};

std::vector<Tally> tally(Letters query, const Stack& stack) {
  const StackRow master{.cells = {query.begin(), query.end()}};
  const auto for_each_row = [&](const auto& visit) {
    visit(master);
    std::ranges::for_each(stack, visit);
  };
  std::vector<Tally> columns(query.size());
  for_each_row([&](const StackRow& row) {
    for (std::size_t at = 0; at < row.cells.size(); ++at) ++columns[row.begin + at].counts[row.cells[at]];
  });
  std::vector<std::array<double, kAbsent + 1>> shares(query.size());
  for (std::size_t at = 0; at < query.size(); ++at) {
    Tally& column = columns[at];
    const auto counts = std::span(column.counts).first(kStandardResidues);
    column.letters = static_cast<int>(kStandardResidues - std::ranges::count(counts, 0));
    column.rows = std::accumulate(counts.begin(), counts.end(), 0);
    for (int a = 0; a < kStandardResidues; ++a)
      shares[at][a] = counts[a] == 0 ? 0 : 1 / (static_cast<double>(column.letters) * counts[a]);
  }
  // Henikoff and Henikoff's (1994) weights, as a mean over the row's residues.
  for_each_row([&](const StackRow& row) {
    double weight = 0;
    int residues = 0;
    for (std::size_t at = 0; at < row.cells.size(); ++at) {
      weight += shares[row.begin + at][row.cells[at]];
      residues += static_cast<int>(row.cells[at] < kStandardResidues);
    }
    weight /= std::max(residues, 1);
    for (std::size_t at = 0; at < row.cells.size(); ++at) {
      if (row.cells[at] >= kStandardResidues) continue;
      Tally& column = columns[row.begin + at];
      column.weights[row.cells[at]] += weight;
      if (row.at(row.begin + at + 1) == kGap) column.skips += weight;
    }
    for (const std::size_t at : row.inserts) {
      if (row.at(at) < kStandardResidues) columns[at].inserts += weight;
    }
  });
  return columns;
}

/// The mean number of distinct letters in the more varied half of a column's neighbours.
double variety_near(std::span<const Tally> columns, std::size_t at) {
  static const std::size_t kReach = knob("REACH", 20);
  std::vector<int> letters;
  for (std::size_t near = at - std::min(at, kReach); near < std::min(columns.size(), at + kReach + 1); ++near)
    letters.push_back(columns[near].letters);
  const auto middle = letters.begin() + std::ssize(letters) / 2;
  std::ranges::nth_element(letters, middle);
  return std::accumulate(middle, letters.end(), 0.0) / static_cast<double>(letters.end() - middle);
}

}  // namespace

QueryProfile make_soft_profile(Letters query, const Stack& stack, const PssmMaker& maker) {
  static const double kPseudocounts = knob("PC", 10);
  static const double kPow = knob("POW", 1);
  static const double kGapChance = knob("GO", 0.02);
  static const double kGapPseudocounts = knob("GPC", 10);
  const std::vector<Tally> columns = tally(query, stack);
  std::vector<ResidueVector> frequencies(query.size());
  std::vector<GapChances> gaps(query.size(), {float(kGapChance), float(kGapChance)});
  for (std::size_t at = 0; at < query.size(); ++at) {
    const Tally& column = columns[at];
    if (column.rows == 0) continue;
    const double sum = std::accumulate(column.weights.begin(), column.weights.end(), 0.0);
    ResidueVector observed = column.weights;
    for (double& share : observed) share /= sum;
    const double observations = std::pow(
        std::max(0.0, std::min<double>(maker.rows_for(variety_near(columns, at)), column.rows) - 1), kPow);
    const double prior = kPseudocounts > 0
                             ? kPseudocounts
                             : -kPseudocounts * maker.pseudocounts_for(observed, observations).value_or(1e3);
    const ResidueVector expected = maker.expected_from(observed);
    for (int a = 0; a < kStandardResidues; ++a)
      frequencies[at][a] = (observations * observed[a] + prior * expected[a]) / (observations + prior);
    const auto chance = [&](double weight) {
      constexpr double kHighest = 0.45;
      return static_cast<float>(std::min(
          kHighest,
          (observations * weight / sum + kGapPseudocounts * kGapChance) / (observations + kGapPseudocounts)));
    };
    gaps[at] = {chance(column.inserts), chance(column.skips)};
  }
  if (knob("PSI", 0) > 0 && !stack.empty()) {
    auto p = maker.make(query, stack, 0).profile.frequencies;
    for (std::size_t at = 0; at < query.size(); ++at)
      if (p[at] != ResidueVector{}) frequencies[at] = p[at];
  }
  QueryProfile profile = maker.scorer().score(query, std::move(frequencies));
  profile.gaps = std::move(gaps);
  return profile;
}

}  // namespace shardblast
