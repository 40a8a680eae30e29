// A wave of jobs as the kernels see it. Places are bytes from the start of its device memory.
#pragma once

#include "kernels/common/cuda/runtime.hpp"
#include "kernels/protein_align/contract.hpp"

namespace shardblast::kernels::cuda {

/// Before the first letters; see kLetterMargin.
inline constexpr std::uint32_t kWaveMargin = 1024;
/// Of a path's trace, in a row of the usual width.
inline constexpr std::uint32_t kTraceRowBytes = 72;
inline constexpr std::uint32_t kAligningWarps = 4;
/// A warp's turn, in diagonals.
inline constexpr std::uint32_t kTaskDiagonals = 128;
/// And in query positions, while it seeks an optimum.
inline constexpr std::uint32_t kTaskPositions = 256;
/// With scores of a byte, its sums and positions then fit the kernel's words.
inline constexpr std::uint32_t kLongestForOptimum = 1 << 17;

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
  /// The place of the MatrixJob. With kPath, that of a ProfileScale, and then `rows` are FineRows; or 0.
  std::uint32_t adjustment;
  std::uint32_t number;      ///< of its result
  std::uint32_t first_task;  ///< this and the next are for an optimum
  std::uint32_t first_carry;
};

struct PlacedLettersJob {
  const std::uint8_t* from;
  std::uint32_t first;  ///< in the list
  std::uint32_t length;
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
  bool is_done;          ///< if not, it was too large
  std::int32_t optimum;  ///< the score that ends at the edges, even if its path was not found
};

/// They start at zero. The count of the list goes on past its capacity.
struct WaveCounters {
  unsigned long long claimed;
  unsigned long long claimed_long;
  unsigned long long claimed_passes;
  unsigned long long listed;
};

/// Global memory for paths, which the thread blocks of all waves take turns with.
struct TraceSlots {
  std::uint8_t* memory = nullptr;
  std::uint32_t* is_taken = nullptr;
  std::uint32_t count = 0;
  std::uint32_t bytes = 0;  ///< of each
};

template <class Job, class Result, class Entry>
struct Wave {
  const std::uint8_t* memory;
  const Job* jobs;
  std::uint32_t count;
  std::uint32_t tasks;
  WaveCounters* counters;
  Result* results;            ///< one for each job; they start at zero
  unsigned long long* words;  ///< likewise: each optimum's end, and then their carries
  Entry* list;
  std::uint32_t capacity;
};

/// A result is 1 if the list lacks some of that job's seeds.
using SeedWave = Wave<PlacedSeedJob, std::uint32_t, FoundSeed>;
using SidesWave = Wave<PlacedSidesJob, FoundSides, Run>;

using LettersWave = Wave<PlacedLettersJob, std::uint32_t, Letter>;

/// A kernel that is loaded at its first launch waits for all that are running.
void load_wave_kernels();
void copy_letters(const LettersWave& wave, const Stream& stream);
void find_seeds(const SeedWave& wave, const Gpu& gpu, const Stream& stream);
/// Before extend_sides(), for optima.
void find_ends(const SidesWave& wave, const Gpu& gpu, const Stream& stream);
/// Here the tasks are the long jobs, which come first.
void extend_sides(const SidesWave& wave, SidesKind kind, const TraceSlots& slots, const Gpu& gpu,
                  const Stream& stream);

}  // namespace shardblast::kernels::cuda
