#include "kernels/dna/cuda/extender.hpp"

#include <tbb/parallel_for.h>

#include "kernels/dna/host_sides.hpp"
#include "kernels/extend/cuda/warp.cuh"
#include "kernels/greedy/cuda/warp.cuh"

namespace shardblast::kernels::cuda {
namespace {

static_assert(BaseRays::kRowSize == kBaseCodes);

constexpr unsigned kWarps = 4;
constexpr unsigned kThreads = kWarps * kWarp;
/// Rows or levels. It keeps an affine extension within the host's first stage.
constexpr int kMostUntraced = kStageRows - kStageMargin;
constexpr std::uint32_t kMostTraced = 4096;
constexpr std::uint32_t kRunsPerJob = 32;  // on average

/// Each warp's own global memory, for one final extension at a time.
struct TraceRoom {
  std::uint8_t* all = nullptr;
  std::uint32_t most = 0;  ///< rows or levels of a side
  std::uint32_t row_bytes = 0;

  /// A side has two runs for each row or level at most, and two more.
  [[nodiscard]] __host__ __device__ std::size_t runs() const { return 2 * (2 * std::size_t{most} + 2); }
  [[nodiscard]] __host__ __device__ std::size_t bytes() const {
    return std::size_t{most} * row_bytes + runs() * sizeof(Run);
  }
};

/// The `Team` of kernels/dna/steps.hpp.
template <bool Greedy, bool Traces>
class Warp {
 public:
  struct Shared {
    std::conditional_t<Greedy, GreedyRoom, BandRoom<kBandColumns>> rooms[kWarps];
    std::int16_t scores[kBaseCodes * kBaseCodes];
  };

  /// By the whole block.
  __device__ Warp(Shared& shared, const DnaRules& rules, const TraceRoom& room = {})
      : shared_(shared), gaps_(rules.gap_costs) {
    for (unsigned at = threadIdx.x; at < kBaseCodes * kBaseCodes; at += kThreads)
      shared.scores[at] = rules.scores[at / kBaseCodes][at % kBaseCodes];
    __syncthreads();
    if constexpr (Traces) {
      most_ = static_cast<int>(room.most);
      trace_ = room.all + (blockIdx.x * kWarps + threadIdx.x / kWarp) * room.bytes();
      runs_ = reinterpret_cast<Run*>(trace_ + std::size_t{room.most} * room.row_bytes);
    }
  }

  __device__ static std::uint32_t lane() { return threadIdx.x % kWarp; }
  __device__ static std::uint32_t lanes() { return kWarp; }

  __device__ static std::uint32_t first_among(const Segment* seeds, std::uint32_t own, std::uint32_t count) {
    const int score = own == count ? INT_MIN : seeds[own].score;
    unsigned rivals = ballot(score == warp_max(score) && own != count);
    std::uint32_t first = count;
    for (; rivals != 0; rivals &= rivals - 1) {
      const std::uint32_t rival = from_lane(own, lowest_lane(rivals));
      if (first == count || seeds[rival].precedes(seeds[first])) first = rival;
    }
    return first;
  }

  __device__ bool greedy(const BaseRays& rays, const GreedyRules& rules, bool /*traces*/, Side& side) {
    if constexpr (Greedy) {
      auto* steps = reinterpret_cast<Step*>(trace_);
      if (!extend_greedily(rays, rules, shared_.rooms[threadIdx.x / kWarp], steps, most_, side)) return false;
      if constexpr (Traces) record(rays, [&](const auto& emit) { trace_greedily(rays, steps, side, emit); });
    }
    return Greedy;
  }

  __device__ bool affine(const BaseRays& rays, std::int32_t x_drop, bool /*traces*/, Side& side) {
    if constexpr (!Greedy) {
      constexpr int kNarrowGap = 20;
      constexpr int kHighestCost = 1 << 14;  // keeps every sum far from overflow
      if (gaps_.first() > kHighestCost || x_drop > kHighestCost * kHighestCost / 4) return false;
      const BandTrace trace{reinterpret_cast<std::uint16_t*>(trace_)};
      auto& room = shared_.rooms[threadIdx.x / kWarp];
      if (rays.query.length > 0 && rays.subject.length > 0) {
        const bool fits =
            !Traces && x_drop <= kNarrowGap * gaps_.extend
                ? BandExtension<1, false>(rays, shared_.scores, gaps_, room, trace).run(x_drop, most_, side)
                : BandExtension<4, Traces>(rays, shared_.scores, gaps_, room, trace).run(x_drop, most_, side);
        if (!fits) return false;
      }
      if constexpr (Traces) record(rays, [&](const auto& emit) { trace_band(rays, trace, side, emit); });
    }
    return !Greedy;
  }

  /// Copies both sides' runs to the shared list, unless it is full.
  __device__ bool publish(Extender::Final& final, Run* list, std::uint64_t capacity,
                          unsigned long long* count) const {
    const std::uint32_t all = right_runs_ + left_runs_;
    const unsigned long long first = from_lane(lane() == 0 ? atomicAdd(count, all) : 0, 0);
    if (first + all > capacity) return false;
    __syncwarp();
    for (std::uint32_t at = lane(); at < all; at += kWarp) {
      const std::uint32_t mirrored = at < right_runs_ ? right_runs_ - 1 - at : all - 1 - (at - right_runs_);
      list[first + at] = runs_[Greedy ? at : mirrored];
    }
    __syncwarp();
    final.first_run = static_cast<std::uint32_t>(first);
    final.right_runs = right_runs_;
    final.left_runs = left_runs_;
    return true;
  }

 private:
  /// The right side comes first.
  template <class Trace>
  __device__ void record(const BaseRays& rays, const Trace& trace) {
    RunRecorder recorder(runs_ + (rays.backward ? right_runs_ : 0));
    trace([&](Run run) { recorder.add(run); });
    (rays.backward ? left_runs_ : right_runs_) = recorder.count();
  }

  Shared& shared_;
  GapCosts gaps_;
  int most_ = kMostUntraced;
  std::uint8_t* trace_ = nullptr;
  Run* runs_ = nullptr;
  std::uint32_t right_runs_ = 0;
  std::uint32_t left_runs_ = 0;
};

template <bool Greedy>
__global__ void __launch_bounds__(kThreads, 4)
    bound_kernel(const __grid_constant__ DnaRules rules, const __grid_constant__ DnaSequences sequences,
                 BoundJob job, const std::int32_t* targets, unsigned long long* next) {
  __shared__ typename Warp<Greedy, false>::Shared shared;
  Warp<Greedy, false> warp(shared, rules);
  for_each_job(next, job.count, [&](std::uint32_t at) {
    SeededPair pair = job.pairs[at];
    if (job.wants_bounds[pair.query] == 0) return;
    bound_pair(warp, rules, sequences, job.seeds + pair.first_seed, job.flags + pair.first_seed,
               targets[pair.query], pair);
    __syncwarp();
    if (lane_index() == 0) job.pairs[at] = pair;
  });
}

template <bool Greedy>
__global__ void __launch_bounds__(kThreads, 4)
    first_kernel(const __grid_constant__ DnaRules rules, const __grid_constant__ DnaSequences sequences,
                 Segment* segments, std::uint32_t count, unsigned long long* next) {
  __shared__ typename Warp<Greedy, false>::Shared shared;
  Warp<Greedy, false> warp(shared, rules);
  for_each_job(next, count, [&](std::uint32_t at) {
    const Segment seed = segments[at];
    Segment first;
    if (!make_first_extension(warp, rules, sequences, seed, first)) first.score = kLeftToHost;
    __syncwarp();
    if (lane_index() == 0) segments[at] = first;
  });
}

struct FinalJob {
  const Segment* firsts;
  Extender::Final* finals;
  std::uint32_t count;
  TraceRoom room;
  Run* runs;
  std::uint64_t most_runs;
  unsigned long long* counts;  ///< of jobs taken, and of runs
};

template <bool Greedy>
__global__ void __launch_bounds__(kThreads, 4)
    final_kernel(const __grid_constant__ DnaRules rules, const __grid_constant__ DnaSequences sequences,
                 const __grid_constant__ FinalJob job) {
  __shared__ typename Warp<Greedy, true>::Shared shared;
  Warp<Greedy, true> warp(shared, rules, job.room);
  for_each_job(job.counts, job.count, [&](std::uint32_t at) {
    const Segment first = job.firsts[at];
    TwoSides sides{};
    Extender::Final final{};
    final.segment.score = kLeftToHost;
    if (make_final_extension(warp, rules, SequencePair(sequences, first, true), first, true, sides) &&
        warp.publish(final, job.runs, job.most_runs, job.counts + 1)) {
      final.segment = sides.segment(rules, first, sides.from);
      final.identities = sides.left.identities + sides.right.identities;
    }
    if (lane_index() == 0) job.finals[at] = final;
  });
}

template <class Kernel>
Grid grid_of_warps(Kernel kernel, const Gpu& gpu, std::size_t most_warps) {
  Grid grid = resident_grid(kernel, gpu, kThreads, 0);
  grid.blocks = std::min(grid.blocks, divide_up<std::size_t>(most_warps, kWarps));
  return grid;
}

}  // namespace

std::size_t Extender::most_jobs() const {
  constexpr std::size_t kEnough = 1 << 18;
  return std::clamp<std::size_t>(bytes_ / 4 / (sizeof(Segment) + sizeof(Final) + kRunsPerJob * sizeof(Run)),
                                 1, kEnough);
}

void Extender::bound(const DnaRules& rules, const DnaSequences& sequences, const BoundJob& job,
                     std::span<const std::int32_t> targets) {
  const auto kernel = rules.gaps == Gaps::kGreedy ? bound_kernel<true> : bound_kernel<false>;
  launch(kernel, grid_of_warps(kernel, gpu_, job.count), stream_, rules, sequences, job,
         targets_.upload(targets, stream_), counts_.zeroed(2, stream_));
}

void Extender::extend_first(const DnaRules& rules, const DnaSequences& sequences,
                            std::span<const Segment> seeds, std::span<Segment> firsts) {
  const auto kernel = rules.gaps == Gaps::kGreedy ? first_kernel<true> : first_kernel<false>;
  segments_.reserve(room_for(seeds.size(), most_jobs()));
  launch(kernel, grid_of_warps(kernel, gpu_, seeds.size()), stream_, rules, sequences,
         segments_.upload(seeds, stream_), static_cast<std::uint32_t>(seeds.size()),
         counts_.zeroed(2, stream_));
  segments_.download(firsts, stream_);
}

void Extender::extend_final(const DnaRules& rules, const DnaSequences& sequences, std::uint32_t longest,
                            std::span<const Segment> firsts, std::span<Traced> finals) {
  const bool is_greedy = rules.gaps == Gaps::kGreedy;
  const auto kernel = is_greedy ? final_kernel<true> : final_kernel<false>;
  // A greedy side seldom has a level for every other letter, until the levels in which it dies.
  TraceRoom room{
      .most = round_up(std::min(is_greedy ? longest / 2 + kGreedyLag : longest + 1,
                                is_greedy ? kMostTraced / 2 : kMostTraced),
                       16U),
      .row_bytes = static_cast<std::uint32_t>(is_greedy ? kGreedyDiagonals : BandTrace::kRowBytes)};
  const std::uint64_t trace_bytes = bytes_ - bytes_ / 4;
  while (room.most > 16 && kWarps * room.bytes() > trace_bytes) room.most = round_up(room.most / 2, 16U);
  const std::size_t most_warps = std::max<std::size_t>(trace_bytes / room.bytes() / kWarps, 1) * kWarps;
  const Grid grid = grid_of_warps(kernel, gpu_, std::min(most_warps, firsts.size()));
  room.all = traces_.reserve(room_for(grid.blocks * kWarps * room.bytes(), trace_bytes));

  const std::size_t jobs =
      room_for(std::max(firsts.size(), std::min<std::size_t>(most_jobs(), 1 << 14)), most_jobs());
  segments_.reserve(jobs);
  const FinalJob job{segments_.upload(firsts, stream_),
                     finals_.reserve(jobs),
                     static_cast<std::uint32_t>(firsts.size()),
                     room,
                     runs_.reserve(jobs * kRunsPerJob),
                     jobs * kRunsPerJob,
                     counts_.zeroed(2, stream_)};
  launch(kernel, grid, stream_, rules, sequences, job);
  std::vector<Run> runs(std::min<std::uint64_t>(counts_.at(1, stream_), job.most_runs));
  runs_.download(runs, stream_);
  std::vector<Final> found(firsts.size());
  finals_.download(found, stream_);
  tbb::parallel_for(std::size_t{0}, found.size(), [&](std::size_t at) {
    const Final& final = found[at];
    const auto both = std::span<const Run>(runs).subspan(final.first_run, final.right_runs + final.left_runs);
    finals[at] = join_sides(rules, final.segment, final.identities, both.subspan(final.right_runs),
                            both.first(final.right_runs));
  });
}

}  // namespace shardblast::kernels::cuda
