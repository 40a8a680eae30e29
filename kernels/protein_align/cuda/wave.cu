// A warp takes one job, or some of a job's diagonals, at a time.
#include "kernels/protein_align/cuda/wave.hpp"

#include "kernels/composition/cuda/warp.cuh"
#include "kernels/extend/cuda/warp.cuh"
#include "kernels/protein_words/cuda/warp.cuh"
#include "kernels/smith_waterman/cuda/local_end.cuh"

namespace shardblast::kernels::cuda {
namespace {

constexpr unsigned kThreads = kAligningWarps * kWarp;
constexpr unsigned kSeedingBlocks = 8;  // on a multiprocessor
constexpr unsigned kExtendingBlocks = 4;
static_assert(kWaveMargin >= kLetterMargin && kTraceRowBytes == BandTrace::kRowBytes);

__device__ DeviceQuery query_of(const std::uint8_t* memory, const PlacedPair& pair) {
  return {memory + pair.query, reinterpret_cast<const std::int16_t*>(memory + pair.rows),
          static_cast<int>(pair.query_length), pair.by_position};
}

__global__ void __launch_bounds__(kThreads, kSeedingBlocks)
    seed_kernel(const __grid_constant__ SeedWave wave, std::uint32_t tasks) {
  for_each_job(&wave.counters->claimed, tasks, [&](std::uint32_t task) {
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
  static constexpr bool kHoldsMatrix = Kind == SidesKind::kAdjusted || Kind == SidesKind::kOptimum;

  struct Room {
    union {
      BandRoom band;
      std::conditional_t<Kind == SidesKind::kAdjusted, MatrixRoom, char> fit;
    };
    std::int16_t matrix[kHoldsMatrix ? kMatrixSize * kMatrixSize : 1];
  };

  __device__ SidesWarp(const SidesWave& wave, const PlacedSidesJob& job, Room& room, std::uint8_t* trace,
                       int most_rows)
      : wave_(wave), job_(job), room_(room), trace_(trace), most_rows_(most_rows) {}

  __device__ FoundSides run() {
    if constexpr (Kind == SidesKind::kOptimum) {
      found_.is_done = find_optimum();
    } else {
      if constexpr (Kind == SidesKind::kAdjusted) adjust_matrix();
      found_.is_done = true;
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
  __device__ void adjust_matrix() {
    const auto& rules = *reinterpret_cast<const PlainMatrixRules*>(query_.rows);
    found_.is_refitted =
        MatrixFit(rules, room_.fit)
            .adjust(*reinterpret_cast<const PlainMatrixJob*>(wave_.memory + job_.matrix_job), room_.matrix);
    query_.rows = room_.matrix;
  }

  __device__ bool find_optimum() {
    if (job_.pair.subject_length * sizeof(int2) > static_cast<std::size_t>(most_rows_) * kTraceRowBytes)
      return false;
    if (!query_.by_position) {
      __syncwarp();
      for (int at = lane_index(); at < kMatrixSize * kMatrixSize; at += kWarp)
        room_.matrix[at] = query_.rows[at];
      __syncwarp();
      query_.rows = room_.matrix;
    }
    const LocalEnd end =
        LocalEndSearch(query_, wave_.memory + job_.pair.subject, static_cast<int>(job_.pair.subject_length),
                       job_.gaps, reinterpret_cast<int2*>(trace_))
            .run();
    found_.query_edge = end.query_end;
    found_.subject_edge = end.subject_end;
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
    const BandTrace trace{reinterpret_cast<std::uint16_t*>(trace_)};
    Side side;
    if (!BandExtension<kTraces ? 4 : 2, kTraces, ResidueRays>(rays, query_.rows, job_.gaps, room_.band, trace)
             .run(x_drop, most_rows_, side))
      return false;
    found = {static_cast<std::int32_t>(side.score), side.query, side.subject, 0, 0};
    return !kTraces || found.score < least || record(rays, trace, side, found);
  }

  /// The runs are counted, and then written. False if the list is full.
  __device__ bool record(const ResidueRays& rays, BandTrace trace, Side& side,
                         FoundSides::Side& found) const {
#pragma unroll 1
    for (int turn = 0; turn < 2; ++turn) {
      if (turn == 1) {
        const unsigned long long first =
            from_lane(lane_index() == 0 ? atomicAdd(&wave_.counters->listed, found.runs) : 0, 0);
        if (first + found.runs > wave_.capacity) return false;
        found.first_run = static_cast<std::uint32_t>(first);
      }
      RunRecorder recorder(turn == 0 ? nullptr : wave_.list + found.first_run);
      trace_band(rays, trace, side, [&](Run run) { recorder.add(run); });
      found.runs = recorder.count();
    }
    return true;
  }

  const SidesWave& wave_;
  const PlacedSidesJob& job_;
  Room& room_;
  std::uint8_t* trace_;
  int most_rows_;
  DeviceQuery query_ = query_of(wave_.memory, job_.pair);
  FoundSides found_{{}, job_.query_edge, job_.subject_edge, false, false};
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
  constexpr int kMostUntraced = 1 << 13;  // a longer one would keep its wave waiting
  __shared__ typename Warp::Room rooms[kAligningWarps];
  __shared__ std::uint32_t slot;
  const unsigned warp = threadIdx.x / kWarp;
  std::uint8_t* trace = nullptr;
  if constexpr (Warp::kTraces) {
    if (threadIdx.x == 0) slot = take_slot(slots);
    __syncthreads();
    trace = slots.memory + std::size_t{slot * kAligningWarps + warp} * slots.rows * kTraceRowBytes;
  }
  for_each_job(&wave.counters->claimed, wave.count, [&](std::uint32_t number) {
    const PlacedSidesJob job = wave.jobs[number];
    const FoundSides found =
        Warp(wave, job, rooms[warp], trace, Warp::kTraces ? static_cast<int>(slots.rows) : kMostUntraced)
            .run();
    if (lane_index() == 0) wave.results[number] = found;
  });
  if constexpr (Warp::kTraces) {
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) atomicExch(&slots.is_taken[slot], 0);
  }
}

Grid grid_of(std::uint32_t tasks, unsigned most_blocks) {
  return {std::min(divide_up(tasks, kAligningWarps), most_blocks), kThreads};
}

}  // namespace

void find_seeds(const SeedWave& wave, std::uint32_t tasks, const Gpu& gpu, const Stream& stream) {
  launch(seed_kernel, grid_of(tasks, kSeedingBlocks * gpu.multiprocessors), stream, wave, tasks);
}

void extend_sides(const SidesWave& wave, SidesKind kind, const TraceSlots& slots, const Gpu& gpu,
                  const Stream& stream) {
  using enum SidesKind;
  const std::array kernels{sides_kernel<kScore>, sides_kernel<kPath>, sides_kernel<kAdjusted>,
                           sides_kernel<kOptimum>};
  const unsigned resident = kExtendingBlocks * gpu.multiprocessors;
  launch(kernels.at(static_cast<std::size_t>(kind)),
         grid_of(wave.count, kind == kScore ? resident : std::min(resident, slots.count)), stream, wave,
         slots);
}

}  // namespace shardblast::kernels::cuda
