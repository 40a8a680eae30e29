// The optimum has the form x_ij = p_i u_i * q_j w_j * R_ij^t, with R the matrix's odds. For a given t,
// rescaling rows and columns in turn finds u and w (Sinkhorn); secant steps on the entropy find t.
#include "scoring/target_frequencies.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace shardblast {
namespace {

constexpr int kN = kStandardResidues;
using Square = std::array<ResidueVector, kN>;

/// Adds whole rows, so that the compiler vectorises it without changing the order of any sum.
ResidueVector multiply(const Square& symmetric, const ResidueVector& weights) {
  ResidueVector sums{};
  for (int i = 0; i < kN; ++i) {
    for (int j = 0; j < kN; ++j) sums[j] += weights[i] * symmetric[i][j];
  }
  return sums;
}

class Fit {
 public:
  Fit(const RealMatrix& log_odds, const ResidueVector& p, const ResidueVector& q)
      : log_odds_(log_odds), p_(p), q_(q), columns_(q) {}

  /// Fits the sums for this t, and returns the relative entropy.
  std::optional<double> entropy_at(double t, double tolerance) {
    t_ = t;
    for (int i = 0; i < kN; ++i) {
      for (int j = 0; j <= i; ++j) odds_[i][j] = odds_[j][i] = std::exp(t * log_odds_[i][j]);
    }
    if (!rescale(tolerance)) return std::nullopt;
    ResidueVector mean_log_odds{};
    for (int i = 0; i < kN; ++i) {
      for (int j = 0; j < kN; ++j) mean_log_odds[j] += rows_[i] * odds_[i][j] * log_odds_[i][j];
    }
    double entropy = 0;
    for (int i = 0; i < kN; ++i) {
      log_u_[i] = std::log(rows_[i] / p_[i]);
      log_w_[i] = std::log(columns_[i] / q_[i]);
      entropy += p_[i] * log_u_[i] + q_[i] * log_w_[i] + t * mean_log_odds[i] * columns_[i];
    }
    return entropy;
  }

  [[nodiscard]] RealMatrix log_odds() const {
    RealMatrix scores{};
    for (int i = 0; i < kN; ++i) {
      for (int j = 0; j < kN; ++j) scores[i][j] = log_u_[i] + log_w_[j] + t_ * log_odds_[i][j];
    }
    for (Letter code = kN; code <= residue('Z'); ++code) {
      for (Letter other = 0; other <= residue('Z'); ++other) {
        scores[code][other] = pooled_log_odds(code, other);
        scores[other][code] = pooled_log_odds(other, code);
      }
    }
    return scores;
  }

 private:
  bool rescale(double tolerance) {
    constexpr int kMostRounds = 2000;
    for (int round = 0; round < kMostRounds; ++round) {
      const ResidueVector row_sums = multiply(odds_, columns_);
      for (int i = 0; i < kN; ++i) rows_[i] = p_[i] / row_sums[i];
      const ResidueVector column_sums = multiply(odds_, rows_);
      double error = 0;
      for (int j = 0; j < kN; ++j) error += std::abs(columns_[j] * column_sums[j] - q_[j]);
      for (int j = 0; j < kN; ++j) columns_[j] = q_[j] / column_sums[j];
      if (error < tolerance) return true;
    }
    return false;
  }

  /// A standard residue stands twice for itself, which cancels in the ratio.
  static std::array<Letter, 2> meanings(Letter letter) {
    constexpr std::array<std::array<Letter, 2>, 3> kOfBJZ{
        {{residue('D'), residue('N')}, {residue('I'), residue('L')}, {residue('E'), residue('Q')}}};
    return letter < kN ? std::array{letter, letter} : kOfBJZ.at(letter - kN);
  }

  [[nodiscard]] double pooled_log_odds(Letter a, Letter b) const {
    double target = 0;
    double chance = 0;
    for (const Letter i : meanings(a)) {
      for (const Letter j : meanings(b)) {
        target += rows_[i] * odds_[i][j] * columns_[j];
        chance += p_[i] * q_[j];
      }
    }
    return std::log(target / chance);
  }

  const RealMatrix& log_odds_;
  const ResidueVector& p_;
  const ResidueVector& q_;
  double t_ = 1;
  Square odds_{};
  ResidueVector rows_{};  ///< p_i u_i
  ResidueVector columns_;
  ResidueVector log_u_{};
  ResidueVector log_w_{};
};

}  // namespace

std::optional<RealMatrix> refit_log_odds(const RealMatrix& log_odds, const ResidueVector& p,
                                         const ResidueVector& q) {
  constexpr double kEntropy = 0.44;
  constexpr double kTolerance = 1e-7;  // moves a score by 10^-4 of a unit, at most
  constexpr double kLargestT = 50;
  constexpr int kMostSteps = 40;
  Fit fit(log_odds, p, q);
  // The entropy is close to a power of t, near its square, so the steps are taken in logarithms.
  double log_t = 0;
  double slope = 2;
  double last_step = 0;
  double last_miss = 1;
  for (int step = 0; step < kMostSteps && std::exp(log_t) < kLargestT; ++step) {
    const double precision = std::clamp(last_miss * last_miss * 1e-3, kTolerance / 10, 1e-3);
    const auto entropy = fit.entropy_at(std::exp(log_t), precision);
    if (!entropy || !(*entropy > 0)) break;
    const double miss = std::log(*entropy / kEntropy);
    if (std::abs(miss) < kTolerance && precision <= kTolerance) return fit.log_odds();
    if (last_step != 0) slope = std::clamp((miss - last_miss) / last_step, 0.05, 4.0);
    last_step = std::clamp(-miss / slope, -1.0, 1.0);
    last_miss = miss;
    log_t += last_step;
  }
  return std::nullopt;
}

}  // namespace shardblast
