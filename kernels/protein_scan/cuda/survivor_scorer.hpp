// Plans and runs the Smith-Waterman kernel over the filter's survivors.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/protein_scan/cuda/device_profiles.hpp"
#include "kernels/protein_scan/cuda/survivors.hpp"
#include "kernels/smith_waterman/cuda/short_queries.hpp"

namespace shardblast::kernels::cuda {

std::uint32_t longest_of(std::span<const ScanQuery> queries);

class SurvivorScorer {
 public:
  SurvivorScorer(const Gpu& gpu, ScoreForm wanted, std::uint64_t scratch_bytes);

  /// The queries' scores on the device; see build_score_profile().
  struct HeldProfile {
    const std::uint8_t* scores;
    std::vector<std::uint32_t> first_quads;
  };
  const HeldProfile& profile_of(const ProteinScan& scan, const Stream& stream);
  [[nodiscard]] ScoreForm form() const { return form_; }

  /// Adds to `counts` the survivors and their cells.
  void score(const ProteinScan& scan, const OrderedSubjects& subjects, const Survivors& passed,
             DeviceArray<std::uint8_t>& scratch, const Stream& stream, const PairSink& sink,
             ScanCounts& counts);

  /// The same, for queries that share a matrix and are all short. Fastest if the pairs go by subject.
  void score_short(const ProteinScan& scan, const SeedTable& table, const OrderedSubjects& subjects,
                   const SortedSurvivors& passed, const Stream& stream, const PairSink& sink,
                   ScanCounts& counts);

 private:
  struct Plan {
    std::vector<ScoreRun> runs;
    std::size_t team_runs = 0;  ///< these come first
    std::size_t long_runs = 0;  ///< then these, up to this number
  };

  HeldProfile upload_profile(const ProteinScan& scan, const Stream& stream);
  [[nodiscard]] Plan plan(const ProteinScan& scan, std::span<const SurvivorRun> survivors,
                          std::span<const std::uint32_t> first_quads, std::uint32_t longest) const;
  void deliver(std::size_t count, const Stream& stream, const PairSink& sink) const;

  Gpu gpu_;
  ScoreForm form_;
  std::uint32_t warps_;
  std::uint64_t carry_rows_;
  std::uint32_t short_rows_;
  std::uint32_t top_edge_;
  std::uint64_t list_entries_;
  OfQueries<HeldProfile> held_profile_;
  DeviceProfiles queries_;
  DeviceArray<std::uint8_t> profile_;
  DeviceArray<SurvivorRun> survivors_;
  DeviceArray<ScoreRun> runs_;
  DeviceArray<std::uint32_t> list_;
  DeviceArray<ScoreCounters> counters_;
  DeviceArray<std::int32_t> lowest_scores_;
  DeviceArray<ShortCounters> short_counters_;
  DeviceArray<ScoredPair> results_;
};

}  // namespace shardblast::kernels::cuda
