// Score matrices fitted to the composition of two sequences (Schaffer et al., 2001; Yu and Altschul, 2005).
#pragma once

#include <cstdint>

#include "scoring/substitution.hpp"
#include "shardblast/options.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

/// Adjusted scores are in units of 1/32.
inline constexpr int kFineScale = 32;

struct Composition {
  explicit Composition(Letters letters);

  ResidueVector frequencies{};
  std::uint64_t residues = 0;  ///< standard ones, and U
  std::uint64_t length = 0;
};

struct AdjustedMatrix {
  ScoreMatrix scores{};
  Adjustment adjustment = Adjustment::kScaled;
};

class CompositionAdjuster {
 public:
  CompositionAdjuster(const Substitution& matrix, CompositionMode mode);

  /// Both sequences must have standard residues.
  [[nodiscard]] AdjustedMatrix adjust(const Composition& query, const Composition& subject) const;

 private:
  [[nodiscard]] bool should_refit(const Composition& query, const Composition& subject) const;
  [[nodiscard]] ScoreMatrix finish(RealMatrix scores, const ResidueVector& p, const ResidueVector& q) const;

  Substitution matrix_;
  CompositionMode mode_;
  double fine_lambda_;
  ScoreMatrix fine_scores_{};
};

}  // namespace shardblast
