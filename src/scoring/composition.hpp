// How -comp_based_stats fits a matrix to a pair.
#pragma once

#include <cstdint>

#include "kernels/protein_align/contract.hpp"
#include "scoring/substitution.hpp"
#include "shardblast/options.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

/// Adjusted scores are in units of 1/32.
inline constexpr int kFineScale = 32;

using kernels::Composition;

class CompositionAdjuster {
 public:
  CompositionAdjuster(const Substitution& matrix, CompositionMode mode);

  /// Both sequences must have standard residues. The adjuster must outlive the result.
  [[nodiscard]] kernels::PairMatrix matrix_for(const Composition& query, const Composition& subject) const {
    return {rules_, {query, subject, should_refit(query, subject)}};
  }

 private:
  [[nodiscard]] bool should_refit(const Composition& query, const Composition& subject) const;

  kernels::MatrixRules rules_;
  CompositionMode mode_;
};

}  // namespace shardblast
