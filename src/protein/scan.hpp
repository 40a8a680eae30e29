// The scan of residues against residues, which blastp and the translated searches share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "protein/profile_frame.hpp"
#include "query/masks.hpp"
#include "scoring/substitution.hpp"
#include "search/engine.hpp"

namespace shardblast {

/// Proteins in a back end's memory.
struct ScannedSubjects {
  const kernels::Slab& slab;
  std::uint64_t count;
  std::uint64_t letters;
};

/// What is scanned of a batch: whole queries, or their frames and tiles.
struct ScannedQueries {
  static std::uint64_t next_name();

  std::uint64_t name = next_name();
  std::vector<kernels::ScanQuery> queries;
  std::vector<std::uint32_t> owners;  ///< the number of each one's query; they ascend

  void add(const kernels::ScanQuery& query, std::size_t owner) {
    queries.push_back(query);
    owners.push_back(static_cast<std::uint32_t>(owner));
  }
};

/// Puts a pair on the shortlist if it is a candidate, and says so. Called at once for different owners.
using TakePair = std::function<bool(const kernels::ScoredPair&)>;

/// Calls `visit(frame, letters, masking)` for all that is scanned of a query; see scans_twice().
void for_each_scanned(std::span<const QueryFrame> frames, const Settings& settings, const auto& visit) {
  const bool has_soft_masks =
      std::ranges::any_of(frames, [](const QueryFrame& frame) { return frame.scored != frame.masked; });
  for (const QueryFrame& frame : frames) {
    if (frame.masked.size() < settings.word_size) continue;  // BLAST+ finds nothing without a word
    visit(frame, Letters(frame.masked), Masking::kMasked);
    if (has_soft_masks && settings.soft_masking) visit(frame, Letters(frame.scored), Masking::kUnmasked);
  }
}

/// The rows of the letters that for_each_scanned() gives.
inline ScoreRows scanned_rows(const QueryFrame& frame, Masking masking, const ScoreMatrix& matrix) {
  return masking == Masking::kMasked ? masked_rows(frame, matrix) : scored_rows(frame, matrix);
}

/// In residues, on both sides.
BatchLimits block_filter_batches(const ScanResources& resources);

/// A pair passes the filter if lambda * score - ln(query length * subject length) reaches a level.
class ResidueScan {
 public:
  /// `database_residues` is the size that E-values use.
  ResidueScan(const Settings& settings, const Substitution& matrix, GapCosts gaps,
              std::uint64_t database_residues);

  /// In residues, on both sides.
  [[nodiscard]] BatchLimits batch_limits(const ScanResources& resources) const;
  /// Likewise.
  [[nodiscard]] ScanNeeds needs() const;
  [[nodiscard]] bool wants_fast_task(std::uint64_t query_residues, std::uint64_t subject_residues) const;

  [[nodiscard]] kernels::ScanQuery query(const Profile& profile, std::int32_t lowest_score) const;
  /// Leaves out the queries that the shortlist has given up.
  void scan(const ScannedQueries& scanned, const ScannedSubjects& subjects, const ScanContext& context,
            Shortlist& shortlist, const TakePair& take) const;

 private:
  [[nodiscard]] std::uint64_t bytes_per_residue() const;
  [[nodiscard]] std::size_t queries_at_once(std::span<const kernels::ScanQuery> queries,
                                            std::uint64_t subjects, const MemoryPlan& memory) const;

  GapCosts gaps_;
  std::int32_t slope_;
  std::optional<std::int32_t> level_;
  std::int32_t band_level_ = 0;
  std::uint8_t band_lead_ = 0;
  std::uint32_t seed_shapes_ = 0;
  bool is_default_;
  bool has_profiles_;
};

}  // namespace shardblast
