// The block filter without tensor cores. A warp takes one subject row against a whole panel, and a thread one
// segment of it. A word of the profile holds four columns that lie 8 apart, so each cell costs one byte of
// shared memory traffic; scores are stored plus 15, so that plain word additions sum a block.
#include "kernels/block_filter/cuda/common.cuh"

namespace shardblast::kernels::cuda {
namespace {

constexpr unsigned kThreads = 512;
constexpr unsigned kShifts = 2 * kBlock - 1;
constexpr unsigned kChain = kSegmentColumns / kBlock;
constexpr unsigned kLetterWords = kShifts * Panel::kSegments;
constexpr unsigned kProfileWords = (kFilterLetters + 1) * kLetterWords;
constexpr unsigned kRowsPerClaim = 8;
constexpr int kBlockBias = kBlock * kLargestFilterScore;

__device__ void build_profile(const JoinedRows& profiles, std::uint32_t panel, std::uint32_t* profile) {
  for (unsigned word = threadIdx.x; word < kProfileWords; word += kThreads) {
    const unsigned first = word % Panel::kSegments * kSegmentColumns + word % kLetterWords / Panel::kSegments;
    std::uint32_t scores = 0;
    for (unsigned k = 0; k < kChain; ++k) {
      const int score = profiles[panel * Panel::kPositions + first + k * kBlock].scores[word / kLetterWords];
      scores |= static_cast<std::uint32_t>(score + kLargestFilterScore) << 8 * k;
    }
    profile[word] = scores;
  }
}

using Cells = int[kBlock][kChain];
constexpr unsigned kSegmentStripes = kSegmentColumns / kStripe;
using Maxima = int[kSegmentStripes];

/// `scores` points to this thread's words for each of the block's letters.
__device__ __forceinline__ void add_block(const std::uint32_t* const (&scores)[kBlock], bool carries_in,
                                          Cells& h, Maxima& top) {
#pragma unroll
  for (unsigned c = 0; c < kBlock; ++c) {
    std::uint32_t sums = 0;
#pragma unroll
    for (unsigned p = 0; p < kBlock; ++p) sums += scores[p][(c + p) * Panel::kSegments];
    const int from_left = __shfl_up_sync(kAllLanes, h[c][kChain - 1], 1);
    int before = carries_in ? from_left : 0;
#pragma unroll
    for (unsigned k = 0; k < kChain; ++k) {
      const auto sum = static_cast<int>(__dp4a(sums, 1U << 8 * k, static_cast<unsigned>(before)));
      before = h[c][k];
      h[c][k] = max(sum - kBlockBias, 0);
      top[k * kBlock / kStripe] = max(top[k * kBlock / kStripe], h[c][k]);
    }
  }
}

/// Raises the largest H of this thread's stripes.
__device__ void scan_row(const Letter* letters, unsigned length, const std::uint32_t* profile,
                         bool carries_in, Maxima& top) {
  const unsigned lane = threadIdx.x % kWarp;
  Cells h = {};
  for (unsigned start = 0; start < length; start += kWarp) {
    const unsigned own = fold_letter(start + lane < length ? letters[start + lane] : kPadding) * kLetterWords;
#pragma unroll 1
    for (unsigned first = 0; first < kWarp && start + first < length; first += kBlock) {
      const std::uint32_t* scores[kBlock];
#pragma unroll
      for (unsigned p = 0; p < kBlock; ++p) {
        scores[p] = profile + __shfl_sync(kAllLanes, own, static_cast<int>(first + p)) + lane;
      }
      add_block(scores, carries_in, h, top);
    }
  }
}

__global__ void __launch_bounds__(kThreads) filter_kernel(const __grid_constant__ FilterJob<Panel> job) {
  extern __shared__ std::uint32_t byte_profile[];
  __shared__ Panel panel;
  const unsigned lane = threadIdx.x % kWarp;
  const std::uint32_t units = job.subjects.groups * (kGroupRows / kRowsPerClaim);

  for_each_open_panel(job, units, panel, [&](std::uint32_t index) {
    build_profile(job.profiles, index, byte_profile);
    __syncthreads();
    const bool carries_in = !panel.starts_window(lane);
    while (true) {
      const std::uint32_t unit = __shfl_sync(kAllLanes, lane == 0 ? atomicAdd(&job.claimed[index], 1) : 0, 0);
      if (unit >= units) break;
      for (unsigned offset = 0; offset < kRowsPerClaim; ++offset) {
        const std::uint32_t number = unit * kRowsPerClaim + offset;
        const SubjectRow row = job.subjects.rows[number];
        Maxima top = {};
        scan_row(job.subjects.letters + row.start, row.length, byte_profile, carries_in, top);
#pragma unroll
        for (unsigned at = 0; at < kSegmentStripes; ++at)
          judge_stripe(job, panel, index, lane * kSegmentStripes + at, {row, number}, top[at]);
      }
    }
  });
}

}  // namespace

void filter_in_shared_memory(const FilterJob<Panel>& job, const Gpu& gpu, const Stream& stream) {
  launch(filter_kernel, resident_grid(filter_kernel, gpu, kThreads, kProfileWords * sizeof(std::uint32_t)),
         stream, job);
}

}  // namespace shardblast::kernels::cuda
