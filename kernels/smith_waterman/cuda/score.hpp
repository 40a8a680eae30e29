// Exact Smith-Waterman scores for the filter's survivors.
#pragma once

#include <cstdint>

#include "kernels/block_filter/cuda/forms.hpp"
#include "kernels/common/cuda/runtime.hpp"
#include "kernels/gpu.hpp"
#include "kernels/protein_scan/joined_profiles.hpp"

namespace shardblast::kernels::cuda {

/// A quad is four query letters, whose scores against a subject letter fill a word.
inline constexpr std::uint32_t kQuadLetters = 4;
/// The quads that a thread holds in registers. Wide passes spread the cost of moving on by a row.
inline constexpr std::uint32_t kFewestQuads = 4;
inline constexpr std::uint32_t kMostQuads = 8;

/// How a group of lanes covers a query: in passes of nearly equal width.
class Passes {
 public:
  /// A warp's profile has room for kFewestQuads on each of 32 lanes, or kMostQuads on 16.
  SHARDBLAST_HOST_DEVICE Passes(std::uint32_t query_length, std::uint32_t lanes, bool packed) {
    const std::uint32_t needed = divide_up(query_length, kQuadLetters * lanes);
    count_ = divide_up(needed, packed && lanes < 32 ? kMostQuads : kFewestQuads);
    narrow_ = needed / count_ < kFewestQuads ? kFewestQuads : needed / count_;
    wider_ = needed > narrow_ * count_ ? needed - narrow_ * count_ : 0;
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t count() const { return count_; }
  /// A thread's quads in the passes before this one.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t quads_before(std::uint32_t pass) const {
    return narrow_ * pass + (pass < wider_ ? pass : wider_);
  }

 private:
  std::uint32_t count_;
  std::uint32_t narrow_;
  std::uint32_t wider_;  ///< passes that have a quad more
};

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
  std::uint32_t first_entry;  ///< in the list of survivors
  std::uint32_t first_task;   ///< a task is what one warp scores at once
  std::uint32_t first_quad;   ///< of the query's profile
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

/// `queries` are each padded to whole quads, and their scores are shifted by GapCosts::first().
void build_score_profile(JoinedRows queries, std::uint32_t count, std::uint8_t* profile,
                         const Stream& stream);

/// The warps that score_survivors() starts.
std::uint32_t scoring_warps(const Gpu& gpu, ScoreForm form);

void score_survivors(const ScoreJob& job, const Gpu& gpu, ScoreForm form, const Stream& stream);

}  // namespace shardblast::kernels::cuda
