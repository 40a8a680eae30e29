#include "kernels/composition/matrix.hpp"
#include "kernels/composition/steps.hpp"

namespace shardblast::kernels {

std::optional<double> solve_lambda(const ScoreMatrix& scores, const PerResidue& p, const PerResidue& q,
                                   double ceiling) {
  constexpr std::size_t kN = kStandardResidues;
  const double root = descend_to_lambda(ceiling, [&](double lambda) {
    PerResiduePair odds;
    for (std::size_t a = 0; a < kN; ++a) {
      for (std::size_t b = 0; b < kN; ++b) odds[a * kN + b] = lambda == 0 ? 1 : lambda * scores[a][b];
    }
    if (lambda != 0) cpu::exp_each(odds);
    // Down the columns first, as vectors and warps can.
    PerResidue column_odds{};
    PerResidue column_slopes{};
    for (std::size_t a = 0; a < kN; ++a) {
      for (std::size_t b = 0; b < kN; ++b) {
        column_odds[b] += p[a] * odds[a * kN + b];
        column_slopes[b] += p[a] * odds[a * kN + b] * scores[a][b];
      }
    }
    OddsSums sums;
    for (std::size_t b = 0; b < kN; ++b) {
      sums.odds += q[b] * column_odds[b];
      sums.slope += q[b] * column_slopes[b];
    }
    return sums;
  });
  return root == 0 ? std::nullopt : std::optional(root);
}

}  // namespace shardblast::kernels
