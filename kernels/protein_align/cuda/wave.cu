// A warp takes one job, or some of a job's diagonals, at a time.
#include "kernels/protein_align/cuda/wave.hpp"

#include "kernels/composition/cuda/warp.cuh"
#include "kernels/composition/scaled_profile.hpp"
#include "kernels/extend/cuda/warp.cuh"
#include "kernels/protein_words/cuda/warp.cuh"
#include "kernels/smith_waterman/cuda/local_end.cuh"

namespace shardblast::kernels::cuda {
namespace {

constexpr unsigned kThreads = kAligningWarps * kWarp;
constexpr unsigned kSeedingBlocks = 8;  // on a multiprocessor
constexpr unsigned kExtendingBlocks = 4;
static_assert(kWaveMargin >= kLetterMargin && kTraceRowBytes == PackedTrace::kLeastRowBytes &&
              kTaskPositions == LocalEndPass::kColumns * kWarp);

__device__ DeviceQuery query_of(const std::uint8_t* memory, const PlacedPair& pair) {
  return {memory + pair.query, reinterpret_cast<const std::int16_t*>(memory + pair.rows),
          static_cast<int>(pair.query_length), pair.by_position};
}

__global__ void __launch_bounds__(kThreads, kSeedingBlocks)
    seed_kernel(const __grid_constant__ SeedWave wave) {
  for_each_job(&wave.counters->claimed, wave.tasks, [&](std::uint32_t task) {
    const std::uint32_t number =
        first_not(wave.count, [&](std::uint32_t at) { return wave.jobs[at].first_task <= task; }) - 1;
    const PlacedSeedJob job = wave.jobs[number];
    const PlacedPair& pair = job.pair;
    const std::uint32_t first = (task - job.first_task) * kTaskDiagonals;
    const std::uint32_t end = min(first + kTaskDiagonals, pair.query_length + pair.subject_length - 1);
    for (std::uint32_t diagonal = first; diagonal < end; diagonal += kWarp) {
      DiagonalBand(query_of(wave.memory, pair), wave.memory + job.masked, wave.memory + pair.subject,
                   static_cast<int>(pair.subject_length), job.rules, static_cast<int>(diagonal / kWarp))
          .find_seeds([&](const Gapless& seed) {
            if (seed.score < job.cutoff) return;
            if (const unsigned long long at = atomicAdd(&wave.counters->listed, 1); at < wave.capacity) {
              wave.list[at] = {seed, number};
            } else {
              wave.results[number] = 1;
            }
          });
    }
  });
}

__global__ void letters_kernel(const __grid_constant__ LettersWave wave) {
  if (item_index() / kWarp >= wave.count) return;
  const PlacedLettersJob job = wave.jobs[item_index() / kWarp];
  for (std::uint32_t at = lane_index(); at < job.length; at += kWarp)
    wave.list[job.first + at] = job.from[at];
}

__global__ void __launch_bounds__(kThreads, kSeedingBlocks)
    ends_kernel(const __grid_constant__ SidesWave wave) {
  __shared__ std::int16_t matrices[kAligningWarps][kMatrixSize * kMatrixSize];
  for_each_job(&wave.counters->claimed_passes, wave.tasks, [&](std::uint32_t task) {
    const PlacedSidesJob job =
        wave.jobs[first_not(wave.count, [&](std::uint32_t at) { return wave.jobs[at].first_task <= task; }) -
                  1];
    DeviceQuery query = query_of(wave.memory, job.pair);
    if (!query.by_position) {
      std::int16_t* matrix = matrices[threadIdx.x / kWarp];
      __syncwarp();
      for (int at = lane_index(); at < kMatrixSize * kMatrixSize; at += kWarp) matrix[at] = query.rows[at];
      __syncwarp();
      query.rows = matrix;
    }
    LocalEndPass(query, wave.memory + job.pair.subject, static_cast<int>(job.pair.subject_length), job.gaps,
                 wave.words + wave.count + job.first_carry)
        .run(static_cast<int>(task - job.first_task), reinterpret_cast<PackedEnd&>(wave.words[job.number]));
  });
}

/// The `Rays` of BandExtension.
struct ResidueRays {
  static constexpr int kRowSize = kMatrixSize;

  struct Ray {
    const Letter* letters;  ///< null for rows by position
    int edge;
    int length;
  };

  [[nodiscard]] __device__ int letter(const Ray& ray, int index) const {
    const int position = backward ? ray.edge - 1 - index : ray.edge + index;
    return ray.letters == nullptr ? position : ray.letters[position];
  }

  Ray query;
  Ray subject;
  bool backward;
};

template <SidesKind Kind>
class SidesWarp {
 public:
  static constexpr bool kTraces = Kind != SidesKind::kScore;

  struct Room {
    union {
      BandRoom<PackedTrace::kWidth> band;
      std::conditional_t<Kind == SidesKind::kAdjusted, MatrixRoom, char> fit;
    };
    std::int16_t matrix[Kind == SidesKind::kAdjusted ? kMatrixSize * kMatrixSize : 1];
  };

  __device__ SidesWarp(const SidesWave& wave, const PlacedSidesJob& job, Room& room, std::uint8_t* memory,
                       std::uint32_t bytes)
      : wave_(wave), job_(job), room_(room), memory_(memory), bytes_(bytes) {}

  __device__ FoundSides run() {
    if constexpr (Kind == SidesKind::kOptimum) {
      found_.is_done = find_optimum();
    } else {
      if constexpr (Kind == SidesKind::kAdjusted) adjust_matrix();
      found_.is_done = Kind != SidesKind::kPath || job_.adjustment == 0 || scale_profile();
#pragma unroll 1
      for (int side = 0; side < 2 && found_.is_done; ++side) {
        FoundSides::Side own{};
        found_.is_done = extend(side == 0, job_.x_drop, 0, own);
        (side == 0 ? found_.sides[0] : found_.sides[1]) = own;
      }
    }
    return found_;
  }

 private:
  static constexpr int kMostRows = 1 << 16;  ///< keeps the sums far from overflow

  __device__ void adjust_matrix() {
    const auto& rules = *reinterpret_cast<const PlainMatrixRules*>(query_.rows);
    found_.is_refitted =
        MatrixFit(rules, room_.fit)
            .adjust(*reinterpret_cast<const PlainMatrixJob*>(wave_.memory + job_.adjustment), room_.matrix);
    query_.rows = room_.matrix;
  }

  /// The rows take the start of the trace's memory. False if they would leave it too little.
  __device__ bool scale_profile() {
    constexpr std::uint32_t kLeastTraceBytes = 4096;
    const std::uint32_t bytes = job_.pair.query_length * sizeof(ScoreRow);
    if (bytes + kLeastTraceBytes > bytes_) return false;
    const auto& scale = *reinterpret_cast<const ProfileScale*>(wave_.memory + job_.adjustment);
    struct alignas(16) Row {
      std::int16_t scores[kMatrixSize];
    };
    for (int at = lane_index(); at < query_.length; at += kWarp) {
      const FineRow fine = reinterpret_cast<const FineRow*>(query_.rows)[at];
      Row row;
      scale.apply(fine, row.scores);
      reinterpret_cast<Row*>(memory_)[at] = row;
    }
    __syncwarp();
    query_.rows = reinterpret_cast<const std::int16_t*>(memory_);
    memory_ += bytes;
    bytes_ -= bytes;
    return true;
  }

  [[nodiscard]] __device__ PackedTrace trace() const { return {memory_, bytes_}; }

  __device__ bool find_optimum() {
    const LocalEnd end = PackedEnd{wave_.words[job_.number]}.unpacked();
    found_.query_edge = end.query_end;
    found_.subject_edge = end.subject_end;
    found_.optimum = end.score;
    for (int x_drop = job_.x_drop; found_.sides[0].score < end.score; x_drop *= 2) {
      if (!extend(true, x_drop, end.score, found_.sides[0])) return false;
    }
    return true;
  }

  /// It gets a path only if it scores `least`.
  __device__ bool extend(bool backward, int x_drop, int least, FoundSides::Side& found) const {
    const auto ray = [&](const Letter* letters, std::uint32_t edge, std::uint32_t length) {
      return ResidueRays::Ray{letters, static_cast<int>(edge),
                              static_cast<int>(backward ? edge : length - edge)};
    };
    const ResidueRays rays{
        ray(query_.by_position ? nullptr : query_.letters, found_.query_edge, job_.pair.query_length),
        ray(wave_.memory + job_.pair.subject, found_.subject_edge, job_.pair.subject_length), backward};
    if (rays.query.length == 0 || rays.subject.length == 0) return true;
    Side side;
    if (!BandExtension<kTraces ? 4 : 2, kTraces, ResidueRays, PackedTrace>(rays, query_.rows, job_.gaps,
                                                                           room_.band, trace())
             .run(x_drop, kMostRows, side))
      return false;
    found = {static_cast<std::int32_t>(side.score), side.query, side.subject, 0, 0};
    return !kTraces || found.score < least || record(rays, side, found);
  }

  /// The runs are counted, and then written. False if the list is full.
  __device__ bool record(const ResidueRays& rays, Side& side, FoundSides::Side& found) const {
#pragma unroll 1
    for (int turn = 0; turn < 2; ++turn) {
      if (turn == 1) {
        const unsigned long long first =
            from_lane(lane_index() == 0 ? atomicAdd(&wave_.counters->listed, found.runs) : 0, 0);
        if (first + found.runs > wave_.capacity) return false;
        found.first_run = static_cast<std::uint32_t>(first);
      }
      RunRecorder recorder(turn == 0 ? nullptr : wave_.list + found.first_run);
      trace_band(rays, trace(), side, [&](Run run) { recorder.add(run); });
      found.runs = recorder.count();
    }
    return true;
  }

  const SidesWave& wave_;
  const PlacedSidesJob& job_;
  Room& room_;
  std::uint8_t* memory_;  ///< the warp's share of a slot
  std::uint32_t bytes_;
  DeviceQuery query_ = query_of(wave_.memory, job_.pair);
  FoundSides found_{{}, job_.query_edge, job_.subject_edge, false, false, 0};
};

/// Those that hold the slots are running, so the wait ends.
__device__ std::uint32_t take_slot(const TraceSlots& slots) {
  std::uint32_t slot = (blockIdx.x * 61 + static_cast<std::uint32_t>(clock())) % slots.count;
  while (atomicCAS(&slots.is_taken[slot], 0, 1) != 0) slot = (slot + 1) % slots.count;
  __threadfence();
  return slot;
}

template <SidesKind Kind>
__global__ void __launch_bounds__(kThreads, kExtendingBlocks)
    sides_kernel(const __grid_constant__ SidesWave wave, const TraceSlots slots) {
  using Warp = SidesWarp<Kind>;
  extern __shared__ uint4 rooms[];
  __shared__ std::uint32_t slot;
  const unsigned warp = threadIdx.x / kWarp;
  if (threadIdx.x == 0) slot = Warp::kTraces ? take_slot(slots) : 0;
  __syncthreads();
  // First one warp takes the long jobs, with all of the slot.
#pragma unroll 1
  for (int turn = 0; turn < 2; ++turn) {
    const std::uint32_t bytes = turn == 0 ? slots.bytes : slots.bytes / kAligningWarps;
    std::uint8_t* memory = slots.memory + std::size_t{slot} * slots.bytes + warp * bytes;
    const std::uint32_t first = turn == 0 ? 0 : wave.tasks;
    if (turn == 1 || warp == 0) {
      for_each_job(turn == 0 ? &wave.counters->claimed_long : &wave.counters->claimed,
                   turn == 0 ? wave.tasks : wave.count - wave.tasks, [&](std::uint32_t at) {
                     const PlacedSidesJob job = wave.jobs[first + at];
                     const FoundSides found =
                         Warp(wave, job, reinterpret_cast<Warp::Room*>(rooms)[warp], memory, bytes).run();
                     if (lane_index() == 0) wave.results[job.number] = found;
                   });
    }
    __syncthreads();
  }
  if constexpr (Warp::kTraces) {
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) atomicExch(&slots.is_taken[slot], 0);
  }
}

Grid grid_of(std::uint32_t tasks, unsigned most_blocks) {
  return {std::min(divide_up(tasks, kAligningWarps), most_blocks), kThreads};
}

template <SidesKind Kind>
void launch_sides(const SidesWave& wave, const TraceSlots& slots, const Gpu& gpu, const Stream& stream) {
  const unsigned resident = kExtendingBlocks * gpu.multiprocessors;
  Grid grid = grid_of(wave.count + (kAligningWarps - 1) * wave.tasks,
                      SidesWarp<Kind>::kTraces ? std::min(resident, slots.count) : resident);
  grid.shared_bytes = kAligningWarps * sizeof(typename SidesWarp<Kind>::Room);
  allow_shared_memory(sides_kernel<Kind>, grid.shared_bytes);
  launch(sides_kernel<Kind>, grid, stream, wave, slots);
}

}  // namespace

void copy_letters(const LettersWave& wave, const Stream& stream) {
  launch(letters_kernel, grid_for(std::size_t{wave.count} * kWarp), stream, wave);
}

void find_seeds(const SeedWave& wave, const Gpu& gpu, const Stream& stream) {
  launch(seed_kernel, grid_of(wave.tasks, kSeedingBlocks * gpu.multiprocessors), stream, wave);
}

void find_ends(const SidesWave& wave, const Gpu& gpu, const Stream& stream) {
  launch(ends_kernel, grid_of(wave.tasks, kSeedingBlocks * gpu.multiprocessors), stream, wave);
}

void extend_sides(const SidesWave& wave, SidesKind kind, const TraceSlots& slots, const Gpu& gpu,
                  const Stream& stream) {
  using enum SidesKind;
  const std::array launches{launch_sides<kScore>, launch_sides<kPath>, launch_sides<kAdjusted>,
                            launch_sides<kOptimum>};
  launches.at(static_cast<std::size_t>(kind))(wave, slots, gpu, stream);
}

void load_wave_kernels() {
  using enum SidesKind;
  const auto load = [](auto... kernels) {
    cudaFuncAttributes attributes{};
    (check(cudaFuncGetAttributes(&attributes, kernels), "load its kernels"), ...);
  };
  load(letters_kernel, seed_kernel, ends_kernel, sides_kernel<kScore>, sides_kernel<kPath>,
       sides_kernel<kAdjusted>, sides_kernel<kOptimum>);
}

}  // namespace shardblast::kernels::cuda
