// Smith-Waterman with affine gaps. A group of lanes holds a tile of the query, 16 to 32 columns a thread,
// with the tile's profile in shared memory; subject letters pass through the group as a wavefront.
#include "kernels/common/cuda/launch.cuh"
#include "kernels/smith_waterman/cuda/columns.cuh"
#include "kernels/smith_waterman/cuda/score.hpp"

namespace shardblast::kernels::cuda {
namespace {

constexpr unsigned kWarpsPerBlock = 4;
constexpr unsigned kProfileRows = kProteinLetters + 1;
/// A team's warps meet every so many rows, and each follows the one before it two meetings behind.
constexpr unsigned kRowsPerMeeting = kWarp;
constexpr unsigned kMeetingsBehind = 2;
constexpr std::size_t kSharedBytes = std::size_t{kWarpsPerBlock} * kProfileRows * kWarp * sizeof(uint4);
/// Where fewer profiles fit in shared memory, threads may take more registers. On an H100, 3 were 5% slower.
#if __CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1200
constexpr unsigned kResidentBlocks = 4;
#else
constexpr unsigned kResidentBlocks = 2;
#endif

struct Job : ScoreJob {
  GapCells cells[2];  ///< for one subject in a register, and for two
};

/// The shuffle tells the compiler that whole warps branch on it, which spares every later shuffle a test.
__device__ __forceinline__ unsigned warp_in_block() { return __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0); }

/// Hides a value's range from the compiler, which would otherwise mask a letter again at each use.
__device__ __forceinline__ std::uint32_t kept(std::uint32_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

struct Subject {
  const Letter* letters = nullptr;
  unsigned length = 0;
  std::uint32_t index = 0;
};

struct Tile {
  const uint4* profile;  ///< this thread's first four quads, with letters kWarp apart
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

/// `profile` is the shared address of Tile::profile.
template <unsigned Quads, unsigned Subjects>
__device__ __forceinline__ void read_scores(std::uint32_t profile, const unsigned (&letters)[Subjects],
                                            std::uint32_t (&scores)[kMostQuads][Subjects]) {
#pragma unroll
  for (unsigned s = 0; s < Subjects; ++s) {
#pragma unroll
    for (unsigned quad = 0; quad < Quads; quad += 4) {
      const uint4 words = static_cast<const uint4*>(
          __cvta_shared_to_generic(profile + letters[s] * kWarp * sizeof(uint4)))[quad / 4 * kWarp / 2];
      scores[quad][s] = words.x, scores[quad + 1][s] = words.y;
      scores[quad + 2][s] = words.z, scores[quad + 3][s] = words.w;
    }
  }
}

template <class Cells, unsigned Quads>
__device__ __forceinline__ void score_tile(const Tile& tile, const Subject (&subjects)[Cells::kSubjects],
                                           const GapCells& gaps, std::uint32_t& best) {
  const unsigned member = threadIdx.x & (tile.lanes - 1);
  const unsigned loaded_rows = member == 0 && tile.carries_in ? tile.rows : 0;
  const unsigned stored_rows = member + 1 == tile.lanes && tile.carries_out ? tile.rows : 0;
  Columns<Cells, Quads> own(gaps);
  std::uint32_t& last = own.g[own.kCount - 1];
  std::uint32_t corner = gaps.extend;
  uint2 incoming{gaps.extend, gaps.extend};  // G and F where H is zero

  // Rows before the first wrap round, and so read as padding.
  unsigned row = 0 - member;
  uint2* carry = tile.carry - member;
  const Letter* next[Cells::kSubjects];
#pragma unroll
  for (unsigned s = 0; s < Cells::kSubjects; ++s) next[s] = subjects[s].letters - member;
  unsigned letters[Cells::kSubjects];
  // The shuffle keeps the compiler from working this address out again for each row.
  const std::uint32_t profile =
      __shfl_sync(kAllLanes, static_cast<std::uint32_t>(__cvta_generic_to_shared(tile.profile)),
                  static_cast<int>(threadIdx.x % kWarp));
  const auto read_row = [&] {
#pragma unroll
    for (unsigned s = 0; s < Cells::kSubjects; ++s) {
      letters[s] = kept(row < subjects[s].length ? __ldg(next[s]) : unsigned{kPadding});
      ++next[s];
    }
    if (row < loaded_rows) incoming = *carry;
  };
  const auto step = [&] {
    std::uint32_t scores[kMostQuads][Cells::kSubjects];
    read_scores<Quads>(profile, letters, scores);
    const std::uint32_t diagonal = corner;
    corner = __shfl_up_sync(kAllLanes, last, 1);
    own.f = __shfl_up_sync(kAllLanes, own.f, 1);
    if (member == 0) corner = incoming.x, own.f = incoming.y;
    const bool stores = row < stored_rows;
    ++row, ++carry;
    read_row();
    own.next_row(scores, diagonal, best);
    if (stores) carry[-1] = {last, own.f};
  };
  read_row();
  for (unsigned left = round_up(tile.rows + tile.lanes - 1, 2U); left > 0;) {
    const unsigned steps = tile.in_team ? min(left, kRowsPerMeeting) : left;
#pragma unroll 1
    for (unsigned done = 0; done < steps; done += 2) step(), step();
    left -= steps;
    if (tile.in_team) meet();
  }
}

template <class Cells, unsigned Quads = kFewestQuads>
__device__ __forceinline__ void score_tile_of(unsigned quads, const Tile& tile,
                                              const Subject (&subjects)[Cells::kSubjects],
                                              const GapCells& gaps, std::uint32_t& best) {
  if constexpr (Cells::kSubjects > 1 && Quads < kMostQuads) {
    if (quads > Quads) return score_tile_of<Cells, Quads + 1>(quads, tile, subjects, gaps, best);
  }
  score_tile<Cells, Quads>(tile, subjects, gaps, best);
}

/// Fills one place of a warp's profile with four quads. Those from `end` on are padding.
__device__ __forceinline__ void load_profile(const ScoreJob& job, unsigned first, unsigned end,
                                             uint4* profile) {
  constexpr unsigned kLoads = kProfileRows / 4;
  const auto* scores = reinterpret_cast<const uint4*>(job.profile) + std::size_t{first} * kLoads;
#pragma unroll
  for (unsigned load = 0; load < kLoads; ++load) {
    uint4 quads[4];
#pragma unroll
    for (unsigned quad = 0; quad < 4; ++quad)
      quads[quad] = first + quad < end ? __ldg(scores + quad * kLoads + load) : uint4{};
    const auto store = [&](unsigned letter, unsigned uint4::* word) {
      profile[(4 * load + letter) * kWarp] = {quads[0].*word, quads[1].*word, quads[2].*word, quads[3].*word};
    };
    store(0, &uint4::x), store(1, &uint4::y), store(2, &uint4::z), store(3, &uint4::w);
  }
}

struct Task {
  std::uint32_t number;
  uint4* profile;  ///< this thread's place in its warp's
  uint2* carries;
  bool in_team;
};

/// This thread's best cells over the passes that its warp makes.
template <class Cells>
__device__ __forceinline__ std::uint32_t score_passes(const Job& job, const ScoreRun& run, const Task& task,
                                                      const Subject (&subjects)[Cells::kSubjects]) {
  const unsigned lane = threadIdx.x % kWarp;
  const unsigned lanes = run.lanes;
  const unsigned rows = __shfl_sync(kAllLanes, subjects[0].length, 0);  // the list is longest first
  const Passes passes(run.query_length, lanes, Cells::kSubjects > 1);
  const unsigned end = run.first_quad + divide_up(run.query_length, kQuadLetters);
  // Groups of 16 lanes or fewer share the first 16 places, and the rest hold their further quads.
  const unsigned upper = lanes < kWarp ? lane / (kWarp / 2) : 0;
  const unsigned team = task.in_team ? kWarpsPerBlock : 1;
  const unsigned place = warp_in_block() % team;
  std::uint32_t best = 0;
  for (unsigned pass = place; pass < round_up(passes.count(), team); pass += team) {
    const unsigned before = passes.quads_before(pass);
    const unsigned quads = passes.quads_before(pass + 1) - before;
    load_profile(job, run.first_quad + before * lanes + lane % lanes * quads + 4 * upper, end, task.profile);
    __syncwarp();
    meet(kMeetingsBehind * place);
    if (pass < passes.count()) {
      score_tile_of<Cells>(quads,
                           {.profile = task.profile - upper * (kWarp / 2),
                            .carry = task.carries + std::size_t{lane / lanes} * rows,
                            .lanes = lanes,
                            .rows = rows,
                            .carries_in = pass > 0,
                            .carries_out = pass + 1 < passes.count(),
                            .in_team = task.in_team},
                           subjects, job.cells[Cells::kSubjects - 1], best);
    } else {
      meet(divide_up(rows + lanes - 1, kRowsPerMeeting));
    }
    meet(kMeetingsBehind * (team - 1 - place));
    __syncwarp();
  }
  return best;
}

template <class Cells>
__device__ void score_task(const Job& job, const ScoreRun& run, const Task& task) {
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
    if (warp_in_block() > 0) return;
    for (unsigned warp = 1; warp < kWarpsPerBlock; ++warp)
      best = Cells::max3(best, best, task.profile[warp * kProfileRows * kWarp].x);
  }
  for (unsigned distance = 1; distance < run.lanes; distance *= 2) {
    best = Cells::max3(best, best, __shfl_xor_sync(kAllLanes, best, static_cast<int>(distance)));
  }
#pragma unroll
  for (unsigned s = 0; s < Cells::kSubjects; ++s) {
    const int score = Cells::part(best, s) - job.gaps.extend;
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
__global__ void __launch_bounds__(kWarpsPerBlock* kWarp, kResidentBlocks)
    score_kernel(const __grid_constant__ Job job) {
  extern __shared__ uint4 tile_profiles[];
  const unsigned lane = threadIdx.x % kWarp;
  // Numbered across blocks first, so that the long warps are spread over the multiprocessors.
  const std::uint32_t warp = warp_in_block() * gridDim.x + blockIdx.x;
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
    const std::uint32_t number = __shfl_sync(kAllLanes, tile_profiles[0].y, 0);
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
    __syncwarp();  // or the compiler takes the loop for divergent, and tests before every shuffle
  }
}

/// For each quad and each subject letter, a word of scores.
__global__ void profile_kernel(JoinedRows queries, std::uint32_t count, std::uint8_t* profile) {
  const std::uint32_t at = item_index();
  if (at >= count) return;
  std::uint8_t* scores =
      profile + std::size_t{at / kQuadLetters} * kQuadLetters * kProfileRows + at % kQuadLetters;
  const ByteRow row = queries[at];
  for (unsigned letter = 0; letter < kProfileRows; ++letter) {
    scores[letter * kQuadLetters] = static_cast<std::uint8_t>(row.scores[letter]);
  }
}

auto* kernel_of(ScoreForm form) {
  return form == ScoreForm::kHalf2 ? score_kernel<HalfCells> : score_kernel<PackedCells>;
}

Grid score_grid(const Gpu& gpu, ScoreForm form) {
  return resident_grid(kernel_of(form), gpu, kWarpsPerBlock * kWarp, kSharedBytes);
}

}  // namespace

void build_score_profile(JoinedRows queries, std::uint32_t count, std::uint8_t* profile,
                         const Stream& stream) {
  launch(profile_kernel, grid_for(count), stream, queries, count, profile);
}

std::uint32_t scoring_warps(const Gpu& gpu, ScoreForm form) {
  return static_cast<std::uint32_t>(score_grid(gpu, form).blocks) * kWarpsPerBlock;
}

void score_survivors(const ScoreJob& job, const Gpu& gpu, ScoreForm form, const Stream& stream) {
  const GapCells packed =
      form == ScoreForm::kHalf2 ? GapCells::of<HalfCells>(job.gaps) : GapCells::of<PackedCells>(job.gaps);
  launch(kernel_of(form), score_grid(gpu, form), stream,
         Job{job, {GapCells::of<WideCells>(job.gaps), packed}});
}

}  // namespace shardblast::kernels::cuda
