// The block filter on the sparse 8-bit integer tensor cores of Ampere and later GPUs.
//
// A block's sums W are a matrix product: 16 subject rows times the profile of a tile of 8
// query columns, as two mma.sp, with H as the accumulator. A warp keeps several blocks of its rows in
// registers and sweeps the panel, so each load of the profile serves them all, and one block's H is the next
// block's accumulator a tile later. The last block's H waits in global memory for the next sweep, in bytes
// that saturate: a pair with an H of 255 has passed.
#include "kernels/block_filter/cuda/common.cuh"
#include "kernels/block_filter/cuda/operands.cuh"

namespace shardblast::kernels::cuda {
namespace {

using Job = FilterJob<WarpPanel>;
using Profile = PairedProfile<WarpPanel>;

constexpr unsigned kThreads = 256;
constexpr unsigned kSegmentTiles = WarpPanel::kSegmentColumns / kBlock;

/// A word for each tile of a segment.
struct alignas(4 * kSegmentTiles) Carry {
  std::uint32_t words[kSegmentTiles];
};

static_assert(kThreads * WarpPanel::kSegments * sizeof(Carry) <= kLeastCarryRoom);

#if __CUDA_ARCH__ >= 800

static_assert(kLargestThreshold <= UINT8_MAX && WarpPanel::kSegmentColumns == kStripe);

constexpr unsigned kGroupWarps = kGroupThreads / kWarp;
/// As many as the registers hold. On an H100, 12 is 2% faster than 8.
constexpr unsigned kMostSweptBlocks = 12;

using Table = LetterTable<0x01, 0xff>;
/// Two columns of row r, then two of row r + 8.
using Cells = int[4];

/// Lane 8 i + n gives the shared address of column n's entry for positions 2 i and 2 i + 1.
__device__ __forceinline__ uint4 load_scores(std::uint32_t address) {
  uint4 b{};
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(b.x), "=r"(b.y), "=r"(b.z), "=r"(b.w)
               : "r"(address));
  return b;
}

// From CUDA 12.5 on, the form that is not told that the indices ascend may be slow on later GPUs.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1205
#define SHARDBLAST_ORDERED "::ordered_metadata"
#else
#define SHARDBLAST_ORDERED
#endif

__device__ __forceinline__ void multiply_add(Cells& h, const std::uint32_t (&a)[4], const uint4& b,
                                             std::uint32_t sparsity) {
  asm volatile("mma.sp" SHARDBLAST_ORDERED
               ".sync.aligned.m16n8k64.row.col.s32.s8.s8.s32 "
               "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9,%10,%11}, {%0,%1,%2,%3}, %12, 0;"
               : "+r"(h[0]), "+r"(h[1]), "+r"(h[2]), "+r"(h[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b.x), "r"(b.y), "r"(b.z), "r"(b.w),
                 "r"(sparsity));
}

/// Clamps each cell to a byte; the first is the lowest.
__device__ __forceinline__ std::uint32_t pack(const Cells& h) {
  std::uint32_t bytes = 0;
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(bytes) : "r"(h[3]), "r"(h[2]));
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(bytes) : "r"(h[1]), "r"(h[0]));
  return bytes;
}

/// As floats, negative cells are NaNs, which saturate to 0, and the others are subnormal. So the clamp leaves
/// the integer pipe to the maxima: 4% faster on an H100. `added` is 0, or -1 to clear the cell.
__device__ __forceinline__ int clamp_at_zero(int cell, float added) {
  asm("add.sat.f32 %0, %0, %1;"
      : "+r"(cell)
      : "f"(added));  // __saturatef() flushes subnormals under --use_fast_math
  return cell;
}

/// A block of a thread's two rows. H does not go on past the end of a row.
struct SweptBlock {
  LetterBlock letters;
  float added[2];  ///< for clamp_at_zero(), to what enters it
};

/// Moves every block on by a tile. `carry` comes as the previous sweep's H here, and leaves as this one's.
template <unsigned Blocks>
__device__ __forceinline__ void add_tile(const SweptBlock (&blocks)[Blocks], std::uint32_t scores,
                                         Cells (&h)[Blocks], std::uint32_t& carry, int (&top)[2]) {
#pragma unroll
  for (unsigned plane = 0; plane < kPlanes; ++plane) {
    const uint4 b = load_scores(scores + plane * Profile::kPlaneEntries * sizeof(uint4));
#pragma unroll
    for (unsigned k = 0; k < Blocks; ++k)
      multiply_add(h[k], blocks[k].letters.planes[plane], b, blocks[k].letters.sparsity);
  }
#pragma unroll
  for (const Cells& cells : h) {
    top[0] = __vimax3_s32(top[0], cells[0], cells[1]);
    top[1] = __vimax3_s32(top[1], cells[2], cells[3]);
  }
  const std::uint32_t incoming = carry;
  carry = pack(h[Blocks - 1]);
#pragma unroll
  for (unsigned c = 0; c < 4; ++c) {
#pragma unroll
    for (unsigned k = Blocks - 1; k > 0; --k) h[k][c] = clamp_at_zero(h[k - 1][c], blocks[k].added[c / 2]);
    h[0][c] = clamp_at_zero(static_cast<int>(__byte_perm(incoming, 0, 0x4440 + c)), blocks[0].added[c / 2]);
  }
}

/// A warp's rows against one panel, as a thread sees them.
struct Strip {
  const Job& job;
  const WarpPanel& panel;
  std::uint32_t index;  ///< the panel's
  Table table;
  std::uint32_t scores;  ///< for load_scores(), at the first tile
  const std::uint32_t* codes;
  Carry* carries;  ///< segments are kThreads apart
  std::uint32_t row_numbers[2];
  unsigned blocks;
  SubjectRow rows[2] = {job.subjects.rows[row_numbers[0]], job.subjects.rows[row_numbers[1]]};

  template <unsigned Blocks>
  __device__ __forceinline__ void sweep(unsigned first) const {
    SweptBlock swept[Blocks];
#pragma unroll
    for (unsigned k = 0; k < Blocks; ++k) {
      const auto added = [&](const SubjectRow& row) {
        return (first + k) * kBlock < row.length ? 0.0F : -1.0F;
      };
      swept[k] = {table.block_of(codes[(first + k) * kGroupThreads]), {added(rows[0]), added(rows[1])}};
    }
    const unsigned segments = panel.segments;
    const unsigned loaded = first > 0 ? segments : 0;
    Carry next = loaded > 0 ? carries[0] : Carry{};
    for (unsigned segment = 0; segment < segments;) {
      const unsigned window_end = panel.window_end[segment];
      Cells h[Blocks] = {};
      const int least[2] = {least_of_interest(panel, segment, rows[0]),
                            least_of_interest(panel, segment, rows[1])};
#pragma unroll 1
      for (; segment < window_end; ++segment) {
        int top[2] = {};
        Carry carry = next;
        if (segment + 1 < loaded) next = carries[(segment + 1) * kThreads];
#pragma unroll
        for (unsigned tile = 0; tile < kSegmentTiles; ++tile) {
          add_tile(swept, scores + (segment * kSegmentTiles + tile) * kBlock * sizeof(uint4), h,
                   carry.words[tile], top);
        }
        if (first + Blocks < blocks) carries[segment * kThreads] = carry;
#pragma unroll
        for (unsigned half = 0; half < 2; ++half) {
          if (top[half] >= least[half])
            judge_stripe(job, panel, index, segment, {rows[half], row_numbers[half]}, top[half]);
        }
        __syncwarp();
      }
    }
  }

  /// The last sweep is as short as it can be, so that no padding is multiplied. Halving it instead was 1%
  /// slower.
  template <unsigned Blocks>
  __device__ __forceinline__ void sweep_from(unsigned first) const {
#pragma unroll 1
    for (; first + Blocks <= blocks; first += Blocks) sweep<Blocks>(first);
    if constexpr (Blocks > 1) sweep_from<Blocks - 1>(first);
  }
};

__device__ __forceinline__ void filter_panels(const Job& job, InterleavedRows rows, Carry* carries) {
  extern __shared__ uint4 paired_profile[];
  __shared__ WarpPanel panel;
  const unsigned lane = threadIdx.x % kWarp;
  const auto scores =
      static_cast<std::uint32_t>(__cvta_generic_to_shared(paired_profile + lane % 8 + lane / 8 * 2));
  const std::uint32_t units = job.subjects.groups * kGroupWarps;

  const Table table;

  for_each_open_panel(job, units, panel, [&](std::uint32_t index) {
    Profile::build(job.profiles, index, paired_profile);
    __syncthreads();
    while (true) {
      const std::uint32_t unit = __shfl_sync(kAllLanes, lane == 0 ? atomicAdd(&job.claimed[index], 1) : 0, 0);
      if (unit >= units) break;
      const std::uint32_t group = unit / kGroupWarps;
      const unsigned thread = unit % kGroupWarps * kWarp + lane;
      const Strip strip{
          .job = job,
          .panel = panel,
          .index = index,
          .table = table,
          .scores = scores,
          .codes = rows.codes + std::size_t{rows.first_blocks[group]} * kGroupThreads + thread,
          .carries = carries + blockIdx.x * WarpPanel::kSegments * kThreads + threadIdx.x,
          .row_numbers = {group * kGroupRows + row_of(thread, 0), group * kGroupRows + row_of(thread, 1)},
          .blocks = rows.first_blocks[group + 1] - rows.first_blocks[group]};
      strip.sweep_from<kMostSweptBlocks>(0);
      __syncwarp();
    }
  });
}

#else

__device__ void filter_panels(const Job& /*job*/, InterleavedRows /*rows*/, Carry* /*carries*/) { __trap(); }

#endif

__global__ void __launch_bounds__(kThreads, 1)
    filter_kernel(const __grid_constant__ Job job, InterleavedRows rows, Carry* carries) {
  filter_panels(job, rows, carries);
}

}  // namespace

bool can_filter_with_warps(const Gpu& gpu) {
  if (gpu.capability < 80) return false;
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, filter_kernel), "load its kernels");
  return attributes.ptxVersion >= 80;
}

void filter_with_warps(const Job& job, InterleavedRows rows, CarryRoom room, const Gpu& gpu,
                       const Stream& stream) {
  launch_with_carries(filter_kernel,
                      resident_grid(filter_kernel, gpu, kThreads, Profile::kEntries * sizeof(uint4)),
                      kThreads * WarpPanel::kSegments, job, rows, room, stream);
}

}  // namespace shardblast::kernels::cuda
