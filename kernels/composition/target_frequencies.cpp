// The optimum has the form x_ij = p_i u_i * q_j w_j * R_ij^t, with R the matrix's odds. For a given t,
// rescaling rows and columns in turn finds u and w (Sinkhorn); secant steps on the entropy find t.
#include <algorithm>

#include "kernels/composition/matrix.hpp"
#include "kernels/composition/steps.hpp"

namespace shardblast::kernels {
namespace {

constexpr std::size_t kN = kStandardResidues;

class Fit {
 public:
  Fit(const RealMatrix& log_odds, const PerResidue& p, const PerResidue& q)
      : p_(p), q_(q), scaling_{.rows = {}, .columns = q} {
    for (std::size_t i = 0; i < kN; ++i) std::copy_n(log_odds[i].begin(), kN, &log_odds_[i * kN]);
  }

  /// Fits the sums for this t, and returns the relative entropy; 0 if they cannot be fitted.
  double entropy_at(double t, double tolerance) {
    t_ = t;
    std::array<double, kN*(kN + 1) / 2> triangle;
    for (std::size_t i = 0, at = 0; i < kN; ++i) {
      for (std::size_t j = 0; j <= i; ++j) triangle[at++] = t * log_odds_[i * kN + j];
    }
    cpu::exp_each(triangle);
    for (std::size_t i = 0, at = 0; i < kN; ++i) {
      for (std::size_t j = 0; j <= i; ++j) odds_[i * kN + j] = odds_[j * kN + i] = triangle[at++];
    }
    if (!cpu::scale_to_sums(odds_, p_, q_, tolerance, scaling_)) return 0;
    // Adds whole rows, so that the compiler vectorises it without changing the order of any sum.
    PerResidue mean_log_odds{};
    for (std::size_t i = 0; i < kN; ++i) {
      for (std::size_t j = 0; j < kN; ++j)
        mean_log_odds[j] += scaling_.rows[i] * odds_[i * kN + j] * log_odds_[i * kN + j];
    }
    for (std::size_t i = 0; i < kN; ++i) {
      log_factors_[i] = scaling_.rows[i] / p_[i];
      log_factors_[kN + i] = scaling_.columns[i] / q_[i];
    }
    cpu::log_each(log_factors_);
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
      cpu::log_each(pooled);
      std::copy_n(pooled.begin(), kLetters, scores[code].begin());
      for (std::size_t i = 0; i < kN; ++i) scores[i][code] = pooled[kLetters + i];
    }
    return scores;
  }

 private:
  static std::array<std::size_t, 2> meanings(Letter code) {
    return {static_cast<std::size_t>(meaning_of(code, 0)), static_cast<std::size_t>(meaning_of(code, 1))};
  }

  [[nodiscard]] double pooled_odds(Letter a, Letter b) const {
    double target = 0;
    double chance = 0;
    for (const std::size_t i : meanings(a)) {
      for (const std::size_t j : meanings(b)) {
        target += scaling_.rows[i] * odds_[i * kN + j] * scaling_.columns[j];
        chance += p_[i] * q_[j];
      }
    }
    return target / chance;
  }

  alignas(64) PerResiduePair log_odds_;
  alignas(64) PerResiduePair odds_;
  const PerResidue& p_;
  const PerResidue& q_;
  double t_ = 1;
  Scaling scaling_;                           ///< p_i u_i and q_j w_j
  std::array<double, 2 * kN> log_factors_{};  ///< of u, and then of w
};

}  // namespace

std::optional<RealMatrix> refit_log_odds(const RealMatrix& log_odds, const PerResidue& p,
                                         const PerResidue& q) {
  Fit fit(log_odds, p, q);
  if (!find_power([&](double t, double tolerance) { return fit.entropy_at(t, tolerance); }))
    return std::nullopt;
  return fit.log_odds();
}

}  // namespace shardblast::kernels
