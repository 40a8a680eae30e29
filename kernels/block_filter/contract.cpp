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
  constexpr std::array<std::int64_t, 4> kRoots{1000, 1189, 1414, 1682};
  const int quarter_bits = half_scores + 2 * kLargestFilterScore;
  return kRoots.at(quarter_bits % 4) << quarter_bits / 4;
}

int sum_of(std::string_view symbols, const ByteRow& row) {
  int sum = 0;
  for (const char symbol : symbols) sum += row.scores[place_of(symbol)];
  return sum;
}

/// Until the sum holds, moves by one the score whose move loses the least information.
void fit(const LetterSum& sum, const ByteRow& wanted, ByteRow& row) {
  const std::string_view own(&sum.letter, 1);
  int excess = sum_of(sum.added, row) - sum_of(sum.subtracted, row) - sum_of(own, row);
  for (const int change = excess > 0 ? -1 : 1; excess != 0; excess += change) {
    struct Move {
      std::int64_t loss = INT64_MAX;
      std::size_t place = 0;
      int step = 0;
    } best;
    for (const auto& [symbols, step] :
         {std::pair{sum.added, change}, {sum.subtracted, -change}, {own, -change}}) {
      for (const char symbol : symbols) {
        const std::size_t place = place_of(symbol);
        if (std::abs(row.scores[place] + step) > kLargestFilterScore) continue;
        const std::int64_t loss = kFrequencies.at(place) * step *
                                  (odds_of(2 * row.scores[place] + step) - odds_of(2 * wanted.scores[place]));
        if (loss < best.loss) best = {loss, place, step};
      }
    }
    row.scores[best.place] = static_cast<std::int8_t>(row.scores[best.place] + best.step);
  }
}

/// H and P are in no other sum, so they may move.
void fit_stop(ByteRow& row) {
  std::int8_t& h = row.scores[place_of('H')];
  std::int8_t& p = row.scores[place_of('P')];
  while (sum_of(kStopSum.added, row) < -kLargestFilterScore) ++(h < p ? h : p);
  while (sum_of(kStopSum.added, row) > kLargestFilterScore) --(h > p ? h : p);
  row.scores[place_of('*')] = static_cast<std::int8_t>(sum_of(kStopSum.added, row));
}

}  // namespace

ByteRow filter_row(const ScoreRow& row) {
  ByteRow wanted{};
  for (Letter letter = 0; letter < kStandardResidues; ++letter) {
    wanted.scores[kFoldedLetters[letter]] =
        static_cast<std::int8_t>(std::clamp<int>(row[letter], -kLargestFilterScore, kLargestFilterScore));
  }
  ByteRow fitted = wanted;
  for (const LetterSum& sum : kResidueSums) fit(sum, wanted, fitted);
  fit_stop(fitted);
  return fitted;
}

}  // namespace shardblast::kernels
