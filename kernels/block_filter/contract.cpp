#include "kernels/block_filter/contract.hpp"

#include <algorithm>
#include <cstdlib>

namespace shardblast::kernels {
namespace {

/// In 1,000 residues of the BLOSUM62 blocks, in the order of kFilterSymbols.
constexpr std::array<std::int64_t, kStandardResidues> kFrequencies{74, 45, 54, 32, 13, 25, 54, 99, 34, 52,
                                                                   57, 25, 73, 68, 26, 39, 74, 58, 47, 51};

constexpr std::size_t place_of(char symbol) { return kFoldedLetters[residue(symbol)]; }

/// The odds that a score stands for, if it counts half bits. In integers, so that all hosts agree.
std::int64_t odds_of(int half_scores) {
  static constexpr auto kOdds = [] {
    constexpr std::array<std::int64_t, 4> kRoots{1000, 1189, 1414, 1682};
    std::array<std::int64_t, 4 * kLargestFilterScore + 1> odds{};
    for (std::size_t quarter_bits = 0; quarter_bits < odds.size(); ++quarter_bits)
      odds[quarter_bits] = kRoots[quarter_bits % 4] << quarter_bits / 4;
    return odds;
  }();
  return kOdds[half_scores + 2 * kLargestFilterScore];
}

/// A LetterSum as terms that add up to zero; the last is the letter's own.
struct Terms {
  struct Term {
    std::size_t place;
    int sign;
  };

  consteval explicit Terms(const LetterSum& sum) {
    for (const char symbol : sum.added) terms[count++] = {place_of(symbol), 1};
    for (const char symbol : sum.subtracted) terms[count++] = {place_of(symbol), -1};
    terms[count++] = {place_of(sum.letter), -1};
  }

  [[nodiscard]] std::span<const Term> all() const { return {terms.data(), count}; }
  [[nodiscard]] int excess(const ByteRow& row) const {
    int sum = 0;
    for (const auto [place, sign] : all()) sum += sign * row.scores[place];
    return sum;
  }

  std::array<Term, 6> terms{};
  std::size_t count = 0;
};

/// Until the sum holds, moves by one the score whose move loses the least information.
void fit(const Terms& sum, const ByteRow& wanted, ByteRow& row) {
  int excess = sum.excess(row);
  const int change = excess > 0 ? -1 : 1;
  const auto loss_of = [&](const Terms::Term& term) {
    const int step = term.sign * change;
    const int score = row.scores[term.place];
    if (std::abs(score + step) > kLargestFilterScore) return INT64_MAX;
    return kFrequencies[term.place] * step *
           (odds_of(2 * score + step) - odds_of(2 * wanted.scores[term.place]));
  };
  std::array<std::int64_t, 6> losses{};
  std::ranges::transform(sum.all(), losses.begin(), loss_of);
  for (; excess != 0; excess += change) {
    const std::size_t least = std::min_element(losses.data(), losses.data() + sum.count) - losses.data();
    const auto [place, sign] = sum.terms[least];
    row.scores[place] = static_cast<std::int8_t>(row.scores[place] + sign * change);
    losses[least] = loss_of(sum.terms[least]);
  }
}

/// H and P are in no other sum, so they may move.
void fit_stop(ByteRow& row) {
  std::int8_t& h = row.scores[place_of('H')];
  std::int8_t& p = row.scores[place_of('P')];
  constexpr Terms kStop(kStopSum);  // whose own score is still zero
  while (kStop.excess(row) < -kLargestFilterScore) ++(h < p ? h : p);
  while (kStop.excess(row) > kLargestFilterScore) --(h > p ? h : p);
  row.scores[place_of('*')] = static_cast<std::int8_t>(kStop.excess(row));
}

}  // namespace

ByteRow filter_row(const ScoreRow& row) {
  ByteRow wanted{};
  for (Letter letter = 0; letter < kStandardResidues; ++letter) {
    wanted.scores[kFoldedLetters[letter]] =
        static_cast<std::int8_t>(std::clamp<int>(row[letter], -kLargestFilterScore, kLargestFilterScore));
  }
  ByteRow fitted = wanted;
  static constexpr std::array<Terms, kResidueSums.size()> kSums{
      Terms(kResidueSums[0]), Terms(kResidueSums[1]), Terms(kResidueSums[2]), Terms(kResidueSums[3])};
  for (const Terms& sum : kSums) fit(sum, wanted, fitted);
  fit_stop(fitted);
  return fitted;
}

}  // namespace shardblast::kernels
