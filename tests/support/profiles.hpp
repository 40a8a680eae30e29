#pragma once

#include <cstdint>
#include <vector>

#include "kernels/profile.hpp"
#include "scoring/substitution.hpp"
#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {

inline constexpr GapCosts kGaps{11, 1};

/// For checks by hand: W/W 11, A/A 4, C/C 9, W/A -3, W/D -4.
inline const ScoreMatrix& blosum62() {
  static const ScoreMatrix matrix = load_substitution("BLOSUM62").scores;
  return matrix;
}

inline ScoreMatrix scaled(ScoreMatrix matrix, int factor) {
  for (ScoreRow& row : matrix) {
    for (std::int16_t& score : row) score = static_cast<std::int16_t>(score * factor);
  }
  return matrix;
}

/// A profile that is no sequence: each position has its letter's scores, each moved by a little.
inline std::vector<ScoreRow> varied_rows(Letters letters, const ScoreMatrix& matrix, std::uint64_t seed) {
  RandomSequences random(seed);
  std::vector<ScoreRow> rows;
  for (const Letter letter : letters) {
    ScoreRow& row = rows.emplace_back(matrix[letter]);
    for (int other = 0; other < kProteinLetters; ++other)
      row[other] = static_cast<std::int16_t>(row[other] + static_cast<int>(random.below(6)) - 3);
  }
  return rows;
}

}  // namespace shardblast::testing
