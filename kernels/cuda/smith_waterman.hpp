// Exact Smith-Waterman scores for the filter's survivors.
#pragma once

#include <cstdint>

#include "kernels/cuda/block_filter.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/gpu.hpp"
#include "kernels/protein_scan.hpp"

namespace shardblast::kernels::cuda {

/// Query letters that one thread holds in registers.
inline constexpr std::uint32_t kThreadColumns = 16;

/// Survivors of one query whose subjects are of one class of length.
struct SurvivorRun {
  std::uint32_t query;
  std::uint32_t first_place;  ///< the class, as places in the order of subjects
  std::uint32_t end_place;
  std::uint32_t count;
  std::uint64_t letters;  ///< of those subjects
};

/// A run, and how warps work through it.
struct ScoreRun {
  SurvivorRun survivors;
  std::uint32_t first_entry;   ///< in the list of survivors
  std::uint32_t first_task;    ///< a task is what one warp scores at once
  std::uint32_t first_column;  ///< of the query's profile, in units of kThreadColumns
  std::uint32_t query_length;
  std::int32_t lowest_score;
  std::uint16_t lanes;  ///< threads that share a pair: a power of two
  bool packed;          ///< two subjects in the halves of each register

  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t pairs_per_task() const {
    return (packed ? 64U : 32U) / lanes;
  }
};

/// Counters in device memory, which start at zero.
struct ScoreCounters {
  std::uint32_t team_tasks;
  std::uint32_t long_tasks;
  std::uint32_t short_tasks;
  std::uint32_t results;
};

/// A query longer than a warp's columns takes several passes, and each pass leaves 8 bytes for each subject
/// letter. Only some warps get room for the longest subject; they take the long tasks before any others. The
/// largest pairs would keep one warp busy long after the rest have finished, so the warps of a thread block
/// take those as a team, a pass each.
struct ScoreJob {
  OrderedSubjects subjects;
  const ScoreRun* runs;
  std::uint32_t run_count;
  std::uint32_t team_tasks;  ///< these come first
  std::uint32_t long_tasks;  ///< then these, up to this number
  std::uint32_t tasks;
  const std::uint32_t* list;
  const std::uint8_t* profile;
  GapCosts gaps;
  std::uint8_t* carries;
  std::uint32_t long_warps;
  std::uint32_t long_rows;
  std::uint32_t short_rows;
  ScoreCounters* counters;
  ScoredPair* results;
};

inline constexpr std::size_t kCarryBytes = 8;
inline constexpr std::size_t kProfileBytesPerLetter = kProteinLetters + 1;

/// Scores plus GapCosts::first(), and 0 for padding.
struct ShiftedMatrix {
  std::int8_t scores[kProteinLetters + 1][kProteinLetters + 1];
};

/// `letters` holds the queries, each padded to a multiple of kThreadColumns.
void build_score_profile(const Letter* letters, std::uint32_t count, const ShiftedMatrix& matrix,
                         std::uint8_t* profile, const Stream& stream);

/// The warps that score_survivors() starts.
std::uint32_t scoring_warps(const Gpu& gpu, ScoreForm form);

void score_survivors(const ScoreJob& job, const Gpu& gpu, ScoreForm form, const Stream& stream);

}  // namespace shardblast::kernels::cuda
