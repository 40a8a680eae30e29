// A wave of jobs as the kernels see it. Places are bytes from the start of its device memory.
#pragma once

#include "kernels/common/cuda/runtime.hpp"
#include "kernels/protein_align/contract.hpp"

namespace shardblast::kernels::cuda {

/// Before the first letters; see kLetterMargin.
inline constexpr std::uint32_t kWaveMargin = 1024;
/// For a side's path, in each of its rows.
inline constexpr std::uint32_t kTraceRowBytes = 128;
inline constexpr std::uint32_t kAligningWarps = 4;
/// A warp's turn, in diagonals.
inline constexpr std::uint32_t kTaskDiagonals = 128;

struct PlacedPair {
  std::uint32_t query;
  std::uint32_t query_length;
  std::uint32_t rows;
  std::uint32_t subject;
  std::uint32_t subject_length;
  bool by_position;
};

struct PlacedSeedJob {
  PlacedPair pair;
  std::uint32_t masked;
  SeedRules rules;
  std::int32_t cutoff;
  std::uint32_t first_task;
};

enum class SidesKind : std::uint8_t { kScore, kPath, kAdjusted, kOptimum };

struct PlacedSidesJob {
  PlacedPair pair;  ///< with kAdjusted, `rows` is the place of the MatrixRules
  GapCosts gaps;
  std::int32_t x_drop;
  std::uint32_t query_edge;
  std::uint32_t subject_edge;
  std::uint32_t matrix_job;
};

struct FoundSeed {
  Gapless seed;
  std::uint32_t job;
};

struct FoundSides {
  struct Side {
    std::int32_t score;
    std::uint32_t query;
    std::uint32_t subject;
    std::uint32_t first_run;  ///< from the far end inward
    std::uint32_t runs;
  } sides[2];  ///< the left one first
  std::uint32_t query_edge;
  std::uint32_t subject_edge;
  bool is_refitted;
  bool is_done;  ///< if not, it was too large
};

/// They start at zero. The count of the list goes on past its capacity.
struct WaveCounters {
  unsigned long long claimed;
  unsigned long long listed;
};

/// Global memory for paths, which the thread blocks of all waves take turns with.
struct TraceSlots {
  std::uint8_t* memory = nullptr;
  std::uint32_t* is_taken = nullptr;
  std::uint32_t count = 0;
  std::uint32_t rows = 0;  ///< for each warp of a block
};

template <class Job, class Result, class Entry>
struct Wave {
  const std::uint8_t* memory;
  const Job* jobs;
  std::uint32_t count;
  WaveCounters* counters;
  Result* results;  ///< one for each job; they start at zero
  Entry* list;
  std::uint32_t capacity;
};

/// A result is 1 if the list lacks some of that job's seeds.
using SeedWave = Wave<PlacedSeedJob, std::uint32_t, FoundSeed>;
using SidesWave = Wave<PlacedSidesJob, FoundSides, Run>;

void find_seeds(const SeedWave& wave, std::uint32_t tasks, const Gpu& gpu, const Stream& stream);
void extend_sides(const SidesWave& wave, SidesKind kind, const TraceSlots& slots, const Gpu& gpu,
                  const Stream& stream);

}  // namespace shardblast::kernels::cuda
