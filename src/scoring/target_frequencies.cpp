// The optimum has the form x_ij = p_i u_i * q_j w_j * R_ij^t, with R the matrix's odds. For a given t,
// rescaling rows and columns in turn finds u and w (Sinkhorn); secant steps on the entropy find t.
#include "scoring/target_frequencies.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/composition/contract.hpp"

namespace shardblast {
namespace {

constexpr std::size_t kN = kStandardResidues;

class Fit {
 public:
  Fit(const RealMatrix& log_odds, const ResidueVector& p, const ResidueVector& q)
      : p_(p), q_(q), scaling_{.rows = {}, .columns = q} {
    for (std::size_t i = 0; i < kN; ++i) std::copy_n(log_odds[i].begin(), kN, &log_odds_[i * kN]);
  }

  /// Fits the sums for this t, and returns the relative entropy.
  std::optional<double> entropy_at(double t, double tolerance) {
    t_ = t;
    std::array<double, kN*(kN + 1) / 2> triangle;
    for (std::size_t i = 0, at = 0; i < kN; ++i) {
      for (std::size_t j = 0; j <= i; ++j) triangle[at++] = t * log_odds_[i * kN + j];
    }
    kernels::cpu::exp_each(triangle);
    for (std::size_t i = 0, at = 0; i < kN; ++i) {
      for (std::size_t j = 0; j <= i; ++j) odds_[i * kN + j] = odds_[j * kN + i] = triangle[at++];
    }
    if (!kernels::cpu::scale_to_sums(odds_, p_, q_, tolerance, scaling_)) return std::nullopt;
    // Adds whole rows, so that the compiler vectorises it without changing the order of any sum.
    ResidueVector mean_log_odds{};
    for (std::size_t i = 0; i < kN; ++i) {
      for (std::size_t j = 0; j < kN; ++j)
        mean_log_odds[j] += scaling_.rows[i] * odds_[i * kN + j] * log_odds_[i * kN + j];
    }
    for (std::size_t i = 0; i < kN; ++i) {
      log_factors_[i] = scaling_.rows[i] / p_[i];
      log_factors_[kN + i] = scaling_.columns[i] / q_[i];
    }
    kernels::cpu::log_each(log_factors_);
    double entropy = 0;
    for (std::size_t i = 0; i < kN; ++i)
      entropy +=
          p_[i] * log_factors_[i] + q_[i] * log_factors_[kN + i] + t * mean_log_odds[i] * scaling_.columns[i];
    return entropy;
  }

  [[nodiscard]] RealMatrix log_odds() const {
    constexpr Letter kLetters = residue('Z') + 1;
    RealMatrix scores{};
    for (std::size_t i = 0; i < kN; ++i) {
      for (std::size_t j = 0; j < kN; ++j)
        scores[i][j] = log_factors_[i] + log_factors_[kN + j] + t_ * log_odds_[i * kN + j];
    }
    for (Letter code = kN; code < kLetters; ++code) {
      std::array<double, kLetters + kN> pooled{};  // its row, and then its column
      const auto [a, b] = meanings(code);
      const auto& [rows, columns] = scaling_;
      for (std::size_t j = 0; j < kN; ++j) {
        const double odds_a = odds_[a * kN + j];
        const double odds_b = odds_[b * kN + j];
        pooled[j] = (rows[a] * odds_a + rows[b] * odds_b) * columns[j] / ((p_[a] + p_[b]) * q_[j]);
        pooled[kLetters + j] =
            (columns[a] * odds_a + columns[b] * odds_b) * rows[j] / ((q_[a] + q_[b]) * p_[j]);
      }
      for (Letter other = kN; other < kLetters; ++other) pooled[other] = pooled_odds(code, other);
      kernels::cpu::log_each(pooled);
      std::copy_n(pooled.begin(), kLetters, scores[code].begin());
      for (std::size_t i = 0; i < kN; ++i) scores[i][code] = pooled[kLetters + i];
    }
    return scores;
  }

 private:
  static std::array<Letter, 2> meanings(Letter letter) {
    constexpr std::array<std::array<Letter, 2>, 3> kOfBJZ{
        {{residue('D'), residue('N')}, {residue('I'), residue('L')}, {residue('E'), residue('Q')}}};
    return kOfBJZ.at(letter - kN);
  }

  [[nodiscard]] double pooled_odds(Letter a, Letter b) const {
    double target = 0;
    double chance = 0;
    for (const Letter i : meanings(a)) {
      for (const Letter j : meanings(b)) {
        target += scaling_.rows[i] * odds_[i * kN + j] * scaling_.columns[j];
        chance += p_[i] * q_[j];
      }
    }
    return target / chance;
  }

  alignas(64) kernels::PerResiduePair log_odds_;
  alignas(64) kernels::PerResiduePair odds_;
  const ResidueVector& p_;
  const ResidueVector& q_;
  double t_ = 1;
  kernels::Scaling scaling_;                  ///< p_i u_i and q_j w_j
  std::array<double, 2 * kN> log_factors_{};  ///< of u, and then of w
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
