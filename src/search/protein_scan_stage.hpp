// The scan of residues against residues, which blastp and the translated searches share.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "scoring/substitution.hpp"
#include "search/engine.hpp"

namespace shardblast {

/// For a profile.
inline constexpr std::uint64_t kBytesPerQueryResidue = 40;

/// Proteins in a back end's memory.
struct ScannedSubjects {
  const kernels::Slab& slab;
  std::uint64_t count;
  std::uint64_t letters;
};

/// A pair passes the filter if lambda * score - ln(query length * subject length) reaches a level.
class ProteinScanStage {
 public:
  /// `matrix` must outlive the stage. `database_residues` is the size that E-values use.
  ProteinScanStage(const SearchOptions& options, const Substitution& matrix, GapCosts gaps,
                   std::uint64_t database_residues);

  /// In residues, on both sides.
  [[nodiscard]] static BatchLimits batch_limits(const Workplace& workplace);
  /// How many subjects go on to be aligned, where that may reorder them.
  [[nodiscard]] std::size_t candidates_per_query() const { return candidates_; }

  [[nodiscard]] kernels::ScanQuery query(Letters letters, std::int32_t lowest_score) const;
  void scan(std::span<const kernels::ScanQuery> queries, const ScannedSubjects& subjects, const Rank& rank,
            const std::function<void(const kernels::ScoredPair&)>& take) const;

 private:
  const ScoreMatrix& matrix_;
  GapCosts gaps_;
  std::int32_t slope_;
  std::optional<std::int32_t> level_;
  std::size_t candidates_;
};

}  // namespace shardblast
