// The scan of residues against residues, which blastp and the translated searches share.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "scoring/substitution.hpp"
#include "search/engine.hpp"

namespace shardblast {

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
  ProteinScanStage(const Settings& settings, const Substitution& matrix, GapCosts gaps,
                   std::uint64_t database_residues);

  /// In residues, on both sides.
  [[nodiscard]] BatchLimits batch_limits(const Workplace& workplace) const;
  /// Likewise.
  [[nodiscard]] ScanNeeds needs() const;
  /// How many subjects go on to be aligned, where that may reorder them.
  [[nodiscard]] std::size_t candidates_per_query() const { return candidates_; }

  /// Then a query with masks is scanned twice, and each scan has its own cut. Masked, a strong hit may show
  /// too little of its score; unmasked, hits to the masked letters alone may crowd out the real ones.
  [[nodiscard]] bool masks_softly() const { return masks_softly_; }

  [[nodiscard]] bool wants_fast_task(std::uint64_t query_residues, std::uint64_t subject_residues) const;

  [[nodiscard]] kernels::ScanQuery query(Letters letters, std::int32_t lowest_score) const;
  /// `take` gets a few megabytes of pairs at most.
  void scan(std::span<const kernels::ScanQuery> queries, const ScannedSubjects& subjects, const Rank& rank,
            const kernels::PairSink& take) const;

 private:
  [[nodiscard]] std::uint64_t bytes_per_residue() const;
  [[nodiscard]] std::size_t queries_at_once(std::span<const kernels::ScanQuery> queries,
                                            std::uint64_t subjects, const MemoryPlan& memory) const;

  const ScoreMatrix& matrix_;
  GapCosts gaps_;
  std::int32_t slope_;
  std::optional<std::int32_t> level_;
  std::uint32_t seed_shapes_ = 0;
  std::size_t candidates_;
  bool masks_softly_;
  bool is_default_;
};

}  // namespace shardblast
