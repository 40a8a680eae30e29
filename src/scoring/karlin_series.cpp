#include "scoring/karlin_series.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>

namespace shardblast {
namespace {

constexpr double kSmallestTerm = 1e-4;

/// `next_mean()` gives the mean for one score, then for the sum of two, and so on.
double sum_terms(const auto& next_mean) {
  constexpr int kMostTerms = 100;
  double series = 0;
  double term = 1;
  for (int count = 1; count <= kMostTerms && term > kSmallestTerm; ++count) {
    term = next_mean() / count;
    series += term;
  }
  return series;
}

ScoreChances chances_of_sum(const ScoreChances& first, const ScoreChances& second) {
  ScoreChances sum{first.lowest + second.lowest,
                   std::vector<double>(first.chances.size() + second.chances.size() - 1)};
  for (std::size_t b = 0; b < second.chances.size(); ++b) {
    const double chance = second.chances[b];
    for (std::size_t a = 0; a < first.chances.size(); ++a) sum.chances[a + b] += first.chances[a] * chance;
  }
  return sum;
}

/// The mean of exp(lambda * min(score, 0)).
double mean_capped_odds(const ScoreChances& scores, double lambda) {
  const double ratio = std::exp(-lambda);
  const auto zero = scores.chances.begin() - scores.lowest;
  return std::accumulate(zero, scores.chances.end(), 0.0) +
         std::accumulate(scores.chances.begin(), zero, 0.0,
                         [&](double sum, double chance) { return (sum + chance) * ratio; });
}

/// Drops the ends that can add next to nothing to mean_capped_odds(), after any further scores. They are most
/// of a long sum.
void trim(ScoreChances& scores, double lambda) {
  constexpr double kNegligible = 1e-11;
  std::vector<double>& chances = scores.chances;
  while (scores.highest() > 0 && chances.back() < kNegligible) chances.pop_back();
  const double ratio = std::exp(lambda);
  int count = 0;
  double odds = std::exp(lambda * scores.lowest);
  for (; scores.lowest + count < 0 && chances[count] * odds < kNegligible; ++count) odds *= ratio;
  chances.erase(chances.begin(), chances.begin() + count);
  scores.lowest += count;
}

constexpr int kAngles = 48;

/// A complex number for each of some angles that divide a half circle evenly.
struct Spectrum {
  std::array<double, kAngles> real{};
  std::array<double, kAngles> imaginary{};

  /// exp(i * angle * score)
  static Spectrum of_score(int score) {
    Spectrum spectrum;
    for (int at = 0; at < kAngles; ++at) {
      const double angle = (at + 0.5) * std::numbers::pi / kAngles;
      spectrum.real[at] = std::cos(angle * score);
      spectrum.imaginary[at] = std::sin(angle * score);
    }
    return spectrum;
  }

  void operator*=(const Spectrum& other) {
    for (int at = 0; at < kAngles; ++at) {
      const double before = real[at];
      real[at] = before * other.real[at] - imaginary[at] * other.imaginary[at];
      imaginary[at] = before * other.imaginary[at] + imaginary[at] * other.real[at];
    }
  }
};

}  // namespace

double sum_karlin_series(const ScoreChances& scores, double lambda) {
  ScoreChances sum;
  return sum_terms([&] {
    sum = chances_of_sum(sum, scores);
    const double mean = mean_capped_odds(sum, lambda);
    trim(sum, lambda);
    return mean;
  });
}

/// With r = exp(-lambda / 2), a mean is that of r^-S r^|S|. The Fourier transform of r^|S| is Poisson's
/// kernel, and that of the chances times r^-S is a power of one score's. Integrating their product by the
/// midpoint rule misses the mean by at most 2 q / (1 - q), where q = r^(2 kAngles).
SeriesEstimate estimate_karlin_series(const ScoreChances& scores, double lambda) {
  static const Spectrum up = Spectrum::of_score(1);
  static const Spectrum down = Spectrum::of_score(-1);
  const double r = std::exp(-lambda / 2);
  Spectrum one;
  double tilt = std::exp(lambda / 2 * scores.highest());
  for (const double chance : std::views::reverse(scores.chances)) {
    one *= up;
    for (double& real : one.real) real += chance * tilt;
    tilt *= r;
  }
  for (int score = scores.lowest; score < 0; ++score) one *= down;

  Spectrum product;
  for (int at = 0; at < kAngles; ++at)
    product.real[at] = (1 - r * r) / (kAngles * (1 - 2 * r * up.real[at] + r * r));
  const double sum = sum_terms([&] {
    product *= one;
    return std::reduce(product.real.begin(), product.real.end());
  });
  // The sum of 1 / n is less than 6, and the series may end a little sooner or later.
  const double q = std::exp(-lambda * kAngles);
  return {sum, 7 * 2 * q / (1 - q) + 2 * kSmallestTerm};
}

}  // namespace shardblast
