#include "profile/pssm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "profile/purge.hpp"

namespace shardblast {

PssmMaker::PssmMaker(const ProfileScorer& scorer) : scorer_(scorer), varieties_{0} {
  constexpr int kMostRows = 400;
  const Substitution& matrix = scorer.matrix();
  for (int a = 0; a < kProteinLetters; ++a) {
    for (int b = 0; b < kProteinLetters; ++b) ratios_[a][b] = std::exp(matrix.log_odds[a][b]);
  }
  for (int rows = 1; rows < kMostRows; ++rows) {
    double unseen = 0;
    for (const double frequency : matrix.background) unseen += std::exp(rows * std::log(1 - frequency));
    varieties_.push_back(kStandardResidues - unseen);
  }
}

double PssmMaker::rows_for(double variety) const {
  const auto above = std::upper_bound(varieties_.begin() + 1, varieties_.end(), variety);
  const auto rows = static_cast<double>(above - varieties_.begin());
  return above == varieties_.end() ? rows : rows - (*above - variety) / (*above - above[-1]);
}

ResidueVector PssmMaker::expected_from(std::span<const double> letters) const {
  ResidueVector expected{};
  for (std::size_t seen = 0; seen < letters.size(); ++seen) {
    for (int a = 0; a < kStandardResidues; ++a) expected[a] += letters[seen] * ratios_[seen][a];
  }
  for (int a = 0; a < kStandardResidues; ++a) expected[a] *= scorer_.matrix().robinson[a];
  return expected;
}

std::optional<double> PssmMaker::pseudocounts_for(const ResidueVector& observed, double observations) const {
  constexpr double kFirstGuess = 5.5;
  constexpr double kTiny = 1e-4;
  const ResidueVector& background = scorer_.matrix().background;
  ResidueVector blend{};
  for (int a = 0; a < kStandardResidues; ++a)
    blend[a] = observations * observed[a] + kFirstGuess * background[a];
  const double sum = std::accumulate(blend.begin(), blend.end(), 0.0);
  double entropy = 0;
  for (int a = 0; a < kStandardResidues; ++a) {
    if (const double frequency = blend[a] / sum; frequency > kTiny)
      entropy += frequency * std::log(frequency / background[a]);
  }
  const double share = 0.0457 / std::pow(std::max(entropy, kTiny), 0.8);
  return share < 1 - kTiny ? std::optional(500 * share / (1 - share)) : std::nullopt;
}

Pssm PssmMaker::make(Letters query, Stack stack, double pseudocount, bool counts_query) const {
  constexpr double kMostPseudocounts = 1e6;
  constexpr double kWithoutObservations = 30;
  const ResidueVector& robinson = scorer_.matrix().robinson;
  purge(query, stack);
  std::vector<StackColumn> columns = weigh_columns(query, stack, counts_query);
  std::vector<ResidueVector> frequencies(query.size());
  std::vector<ColumnNotes> notes(query.size());
  for (std::size_t at = 0; at < query.size(); ++at) {
    StackColumn& column = columns[at];
    ResidueVector& observed = notes[at].observed;
    std::copy_n(column.weights.begin(), kStandardResidues, observed.begin());
    if (column.rows == 0 || (counts_query && query[at] == residue('X'))) continue;
    for (int a = 0; a < kStandardResidues; ++a)
      observed[a] = column.weights[a] += column.weights[kGap] * robinson[a];
    double observations = std::max(0.0, std::min<double>(rows_for(column.variety), column.rows) - 1);
    double prior =
        pseudocount > 0 ? pseudocount : pseudocounts_for(observed, observations).value_or(kMostPseudocounts);
    if (prior >= kMostPseudocounts) {
      prior = kWithoutObservations;
      observations = 0;
    }
    const ResidueVector expected = expected_from(std::span(column.weights).first(kProteinLetters));
    for (int a = 0; a < kStandardResidues; ++a)
      frequencies[at][a] = (observations * observed[a] + prior * expected[a]) / (observations + prior);
    if (column.rows > 1) notes[at].weight = (1 - column.weights[kGap]) / prior * (column.symbols - 1);
  }
  return {.letters = {query.begin(), query.end()},
          .profile = scorer_.score(query, std::move(frequencies)),
          .notes = std::move(notes)};
}

}  // namespace shardblast
