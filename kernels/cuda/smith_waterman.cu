// Smith-Waterman with affine gaps. A group of lanes holds a tile of the query, 16 columns a thread, with the
// tile's profile in shared memory; subject letters pass through the group as a wavefront.
//
// Cells are held plus a bias, and H is kept less the cost of opening a gap:
//
//   E = max(E - extend, G above, bias)     H = max(G on the diagonal + score + first, E, F)
//   G = H - first                          F = max(F - extend, G)
//
// So no value is ever negative, and the additions on two packed 16-bit cells are plain 32-bit ones, which run
// beside the maxima on another pipe. The host packs only pairs that cannot overflow.
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/smith_waterman.hpp"

namespace shardblast::kernels::cuda {
namespace {

constexpr unsigned kWarpsPerBlock = 4;
constexpr unsigned kProfileRows = kProteinLetters + 1;
/// A team's warps meet every so many rows, and each follows the one before it two meetings behind.
constexpr unsigned kRowsPerMeeting = kWarp;
constexpr unsigned kMeetingsBehind = 2;
constexpr std::size_t kSharedBytes = std::size_t{kWarpsPerBlock} * kProfileRows * kWarp * sizeof(uint4);

/// Bit 3 of a selector's nibble gives the sign of the chosen byte, which __byte_perm() does not offer.
__device__ __forceinline__ std::uint32_t permute(std::uint32_t a, std::uint32_t b, std::uint32_t selector) {
  std::uint32_t result = 0;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(selector));
  return result;
}

struct PackedCells {
  static constexpr unsigned kSubjects = 2;
  static __device__ std::uint32_t all(int value) {
    return (static_cast<std::uint32_t>(value) & 0xffff) * 0x10001;
  }
  static __device__ int part(std::uint32_t cells, unsigned index) {
    return static_cast<int>(cells >> 16 * index & 0xffff);
  }
  static __device__ std::uint32_t score(const std::uint32_t (&words)[kSubjects], unsigned byte) {
    return permute(words[0], words[1], 0xc480 + byte * 0x1111);
  }
  static __device__ std::uint32_t max3(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return __vimax3_s16x2(a, b, c);
  }
  static __device__ std::uint32_t add_max(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return __viaddmax_s16x2(a, b, c);
  }
};

/// For GPUs without DPX. Halves that are not negative order like 16-bit integers, subnormals included, so
/// only the maxima are floating point.
struct HalfCells : PackedCells {
  /// A negative value borrows from the upper cell, as a 32-bit addition needs.
  static __device__ std::uint32_t all(int value) { return static_cast<std::uint32_t>(value) * 0x10001; }
  static __device__ std::uint32_t max2(std::uint32_t a, std::uint32_t b) {
#if __CUDA_ARCH__ >= 800
    std::uint32_t result = 0;
    asm("max.f16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
    return result;
#else
    return __vmaxs2(a, b);
#endif
  }
  static __device__ std::uint32_t max3(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return max2(max2(a, b), c);
  }
  static __device__ std::uint32_t add_max(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return max2(a + b, c);
  }
};

struct WideCells {
  static constexpr unsigned kSubjects = 1;
  static __device__ std::uint32_t all(int value) { return static_cast<std::uint32_t>(value); }
  static __device__ int part(std::uint32_t cells, unsigned /*index*/) { return static_cast<int>(cells); }
  static __device__ std::uint32_t score(const std::uint32_t (&words)[kSubjects], unsigned byte) {
    return permute(words[0], 0, 0x8880 + byte * 0x1111);
  }
  static __device__ std::uint32_t max3(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return all(__vimax3_s32(part(a, 0), part(b, 0), part(c, 0)));
  }
  static __device__ std::uint32_t add_max(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return all(__viaddmax_s32(part(a, 0), part(b, 0), part(c, 0)));
  }
};

struct Subject {
  const Letter* letters = nullptr;
  unsigned length = 0;
  std::uint32_t index = 0;

  [[nodiscard]] __device__ unsigned at(unsigned row) const {
    return row < length ? __ldg(letters + row) : kPadding;
  }
};

struct Tile {
  const uint4* profile;  ///< this thread's, with letters kWarp apart
  uint2* carry;          ///< this group's
  unsigned lanes;
  unsigned rows;
  bool carries_in;
  bool carries_out;
  bool in_team;
};

__device__ __forceinline__ void meet(unsigned times = 1) {
  for (; times > 0; --times) __barrier_sync(0);  // unlike __syncthreads(), from different places
}

__device__ __forceinline__ std::uint32_t word_of(const uint4& words, unsigned index) {
  return index < 2 ? (index == 0 ? words.x : words.y) : (index == 2 ? words.z : words.w);
}

/// A thread's columns, at the last row that it has scored.
template <class Cells>
struct Columns {
  __device__ explicit Columns(GapCosts gaps)
      : first(Cells::all(gaps.first())),
        extend(Cells::all(gaps.extend)),
        less_extend(Cells::all(-gaps.extend)),
        f(extend) {
#pragma unroll
    for (unsigned c = 0; c < kThreadColumns; ++c) g[c] = extend, e[c] = first + extend;
  }

  /// F must be that of the thread to the left, and leaves as this thread's.
  __device__ __forceinline__ void next_row(const uint4 (&scores)[Cells::kSubjects], std::uint32_t diagonal,
                                           std::uint32_t& best) {
    const std::uint32_t bias = first + extend;
    std::uint32_t previous = 0;
#pragma unroll
    for (unsigned c = 0; c < kThreadColumns; ++c) {
      std::uint32_t words[Cells::kSubjects];
#pragma unroll
      for (unsigned s = 0; s < Cells::kSubjects; ++s) words[s] = word_of(scores[s], c / 4);
      const std::uint32_t paired = diagonal + Cells::score(words, c % 4);
      diagonal = g[c];
      e[c] = Cells::max3(e[c] - extend, g[c], bias);
      const std::uint32_t h = Cells::max3(paired, e[c], f);
      g[c] = h - first;
      f = Cells::add_max(f, less_extend, g[c]);
      if (c % 2 == 1) best = Cells::max3(best, previous, h);
      previous = h;
    }
  }

  std::uint32_t first;
  std::uint32_t extend;
  std::uint32_t less_extend;
  std::uint32_t f;
  std::uint32_t g[kThreadColumns];
  std::uint32_t e[kThreadColumns];
};

template <class Cells>
__device__ __forceinline__ void score_tile(const Tile& tile, const Subject (&subjects)[Cells::kSubjects],
                                           GapCosts gaps, std::uint32_t& best) {
  const unsigned member = threadIdx.x & (tile.lanes - 1);
  const unsigned loaded_rows = member == 0 && tile.carries_in ? tile.rows : 0;
  const unsigned stored_rows = member + 1 == tile.lanes && tile.carries_out ? tile.rows : 0;
  Columns<Cells> own(gaps);
  const uint2 edge{own.extend, own.extend};  // G and F where H is zero
  std::uint32_t corner = own.extend;

  // Rows before the first wrap round, and so read as padding.
  unsigned row = 0 - member;
  unsigned letters[Cells::kSubjects];
#pragma unroll
  for (unsigned s = 0; s < Cells::kSubjects; ++s) letters[s] = subjects[s].at(row);
  uint2 incoming = row < loaded_rows ? tile.carry[row] : edge;

  const auto step = [&] {
    uint4 scores[Cells::kSubjects];
#pragma unroll
    for (unsigned s = 0; s < Cells::kSubjects; ++s) {
      scores[s] = tile.profile[letters[s] * kWarp];
      letters[s] = subjects[s].at(row + 1);
    }
    const std::uint32_t diagonal = corner;
    corner = __shfl_up_sync(kAllLanes, own.g[kThreadColumns - 1], 1);
    own.f = __shfl_up_sync(kAllLanes, own.f, 1);
    if (member == 0) corner = incoming.x, own.f = incoming.y;
    if (row + 1 < loaded_rows) incoming = tile.carry[row + 1];
    own.next_row(scores, diagonal, best);
    if (row < stored_rows) tile.carry[row] = {own.g[kThreadColumns - 1], own.f};
    ++row;
  };
  for (unsigned left = tile.rows + tile.lanes - 1; left > 0;) {
    const unsigned steps = tile.in_team ? min(left, kRowsPerMeeting) : left;
#pragma unroll 2
    for (unsigned done = 0; done < steps; ++done) step();
    left -= steps;
    if (tile.in_team) meet();
  }
}

struct Task {
  std::uint32_t number;
  uint4* profile;  ///< this thread's
  uint2* carries;
  bool in_team;
};

/// This thread's best cells over the passes that its warp makes.
template <class Cells>
__device__ __forceinline__ std::uint32_t score_passes(const ScoreJob& job, const ScoreRun& run,
                                                      const Task& task,
                                                      const Subject (&subjects)[Cells::kSubjects]) {
  const unsigned lane = threadIdx.x % kWarp;
  const unsigned lanes = run.lanes;
  const unsigned rows = __shfl_sync(kAllLanes, subjects[0].length, 0);  // the list is longest first
  const unsigned columns = divide_up(run.query_length, kThreadColumns);
  const unsigned team = task.in_team ? kWarpsPerBlock : 1;
  const unsigned place = threadIdx.x / kWarp % team;
  std::uint32_t best = 0;
  for (unsigned first = place * lanes; first < round_up(columns, team * lanes); first += team * lanes) {
    const unsigned column = first + lane % lanes;
    const uint4* scores =
        reinterpret_cast<const uint4*>(job.profile) + std::size_t{run.first_column + column} * kProfileRows;
#pragma unroll 7
    for (unsigned letter = 0; letter < kProfileRows; ++letter) {
      task.profile[letter * kWarp] = column < columns ? __ldg(scores + letter) : uint4{};
    }
    meet(kMeetingsBehind * place);
    if (first < columns) {
      score_tile<Cells>({.profile = task.profile,
                         .carry = task.carries + std::size_t{lane / lanes} * rows,
                         .lanes = lanes,
                         .rows = rows,
                         .carries_in = first > 0,
                         .carries_out = first + lanes < columns,
                         .in_team = task.in_team},
                        subjects, job.gaps, best);
    } else {
      meet(divide_up(rows + lanes - 1, kRowsPerMeeting));
    }
    meet(kMeetingsBehind * (team - 1 - place));
    __syncwarp();
  }
  return best;
}

template <class Cells>
__device__ void score_task(const ScoreJob& job, const ScoreRun& run, const Task& task) {
  const unsigned lane = threadIdx.x % kWarp;
  Subject subjects[Cells::kSubjects];
#pragma unroll
  for (unsigned s = 0; s < Cells::kSubjects; ++s) {
    const std::uint32_t entry =
        (task.number - run.first_task) * run.pairs_per_task() + lane / run.lanes * Cells::kSubjects + s;
    if (entry >= run.survivors.count) continue;
    const std::uint32_t place = job.list[run.first_entry + entry];
    const std::uint32_t index = job.subjects.indexes[place];
    subjects[s] = {job.subjects.letters + job.subjects.bounds[index], job.subjects.lengths[place], index};
  }
  std::uint32_t best = score_passes<Cells>(job, run, task, subjects);
  if (task.in_team) {
    task.profile->x = best;
    meet();
    if (threadIdx.x >= kWarp) return;
    for (unsigned warp = 1; warp < kWarpsPerBlock; ++warp)
      best = Cells::max3(best, best, task.profile[warp * kProfileRows * kWarp].x);
  }
  for (unsigned distance = 1; distance < run.lanes; distance *= 2) {
    best = Cells::max3(best, best, __shfl_xor_sync(kAllLanes, best, static_cast<int>(distance)));
  }
#pragma unroll
  for (unsigned s = 0; s < Cells::kSubjects; ++s) {
    const int score = Cells::part(best, s) - job.gaps.first() - job.gaps.extend;
    if (lane % run.lanes == 0 && subjects[s].length > 0 && score >= run.lowest_score) {
      job.results[atomicAdd(&job.counters->results, 1)] = {run.survivors.query, subjects[s].index, score};
    }
  }
}

__device__ const ScoreRun& run_of(const ScoreJob& job, std::uint32_t task) {
  std::uint32_t low = 0;
  for (std::uint32_t high = job.run_count; high - low > 1;) {
    const std::uint32_t middle = (low + high) / 2;
    (job.runs[middle].first_task <= task ? low : high) = middle;
  }
  return job.runs[low];
}

template <class Packed>
__global__ void __launch_bounds__(kWarpsPerBlock* kWarp, 4)
    score_kernel(const __grid_constant__ ScoreJob job) {
  extern __shared__ uint4 tile_profiles[];
  const unsigned lane = threadIdx.x % kWarp;
  // Numbered across blocks first, so that the long warps are spread over the multiprocessors.
  const std::uint32_t warp = threadIdx.x / kWarp * gridDim.x + blockIdx.x;
  const auto carries_of = [&](std::uint32_t owner) {
    const std::uint32_t long_before = min(owner, job.long_warps);
    return reinterpret_cast<uint2*>(job.carries) + std::size_t{long_before} * job.long_rows +
           std::size_t{owner - long_before} * job.short_rows;
  };
  const auto claim = [&](std::uint32_t& counter) {
    return __shfl_sync(kAllLanes, lane == 0 ? atomicAdd(&counter, 1) : 0, 0);
  };
  const auto claim_as_team = [&] {
    if (threadIdx.x == 0) tile_profiles[0].y = atomicAdd(&job.counters->team_tasks, 1);
    meet();
    const std::uint32_t number = tile_profiles[0].y;
    meet();
    return number;
  };

  Task task{.profile = tile_profiles + threadIdx.x / kWarp * kProfileRows * kWarp + lane,
            .in_team = blockIdx.x < job.long_warps};
  bool takes_long = warp < job.long_warps;
  while (true) {
    if (task.in_team) task.number = claim_as_team();
    task.in_team = task.in_team && task.number < job.team_tasks;
    if (!task.in_team) {
      task.number = takes_long ? job.team_tasks + claim(job.counters->long_tasks) : job.long_tasks;
      takes_long = task.number < job.long_tasks;
      if (!takes_long) task.number = job.long_tasks + claim(job.counters->short_tasks);
    }
    if (task.number >= job.tasks) return;
    task.carries = carries_of(task.in_team ? blockIdx.x : warp);
    const ScoreRun& run = run_of(job, task.number);
    if (run.packed) {
      score_task<Packed>(job, run, task);
    } else {
      score_task<WideCells>(job, run, task);
    }
  }
}

/// For each 16 query letters and each subject letter, their 16 scores.
__global__ void profile_kernel(const Letter* letters, std::uint32_t count,
                               const __grid_constant__ ShiftedMatrix matrix, std::uint8_t* profile) {
  const std::uint32_t at = item_index();
  if (at >= count) return;
  std::uint8_t* scores =
      profile + std::size_t{at / kThreadColumns} * kThreadColumns * kProfileRows + at % kThreadColumns;
  for (unsigned letter = 0; letter < kProfileRows; ++letter) {
    scores[letter * kThreadColumns] = static_cast<std::uint8_t>(matrix.scores[letters[at]][letter]);
  }
}

auto* kernel_of(ScoreForm form) {
  return form == ScoreForm::kHalf ? score_kernel<HalfCells> : score_kernel<PackedCells>;
}

Grid score_grid(const Gpu& gpu, ScoreForm form) {
  return resident_grid(kernel_of(form), gpu, kWarpsPerBlock * kWarp, kSharedBytes);
}

}  // namespace

void build_score_profile(const Letter* letters, std::uint32_t count, const ShiftedMatrix& matrix,
                         std::uint8_t* profile, const Stream& stream) {
  launch(profile_kernel, grid_for(count), stream, letters, count, matrix, profile);
}

std::uint32_t scoring_warps(const Gpu& gpu, ScoreForm form) {
  return static_cast<std::uint32_t>(score_grid(gpu, form).blocks) * kWarpsPerBlock;
}

void score_survivors(const ScoreJob& job, const Gpu& gpu, ScoreForm form, const Stream& stream) {
  launch(kernel_of(form), score_grid(gpu, form), stream, job);
}

}  // namespace shardblast::kernels::cuda
