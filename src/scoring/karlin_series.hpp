// The series in Karlin and Altschul's K: the sum over n of E[exp(lambda * min(S, 0))] / n, where S is the sum
// of n scores. It ends where BLAST+ ends it, which shows in K's fourth digit.
#pragma once

#include <iterator>
#include <vector>

namespace shardblast {

/// The chance of each score, from the lowest up.
struct ScoreChances {
  int lowest = 0;
  std::vector<double> chances{1};

  [[nodiscard]] int highest() const { return lowest + static_cast<int>(chances.size()) - 1; }
  [[nodiscard]] double mean(const auto& of_score) const {
    double sum = 0;
    for (int at = 0; at < std::ssize(chances); ++at) sum += chances[at] * of_score(lowest + at);
    return sum;
  }
};

/// The mean of exp(lambda * score) must be 1.
double sum_karlin_series(const ScoreChances& scores, double lambda);

struct SeriesEstimate {
  double sum;
  double error;  ///< at most
};

/// Of that sum, in a tenth of the time. The error is large only where lambda is small.
SeriesEstimate estimate_karlin_series(const ScoreChances& scores, double lambda);

}  // namespace shardblast
