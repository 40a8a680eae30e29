// The block filter on the sparse 8-bit integer tensor cores of Ampere and later GPUs.
//
// A block's sums W are a matrix product: 16 subject rows of one-hot letters times the profile of a tile of 8
// query columns, as three mma.sp, with H as the accumulator. A warp keeps several blocks of its rows in
// registers and sweeps the panel, so each load of the profile serves them all, and one block's H is the next
// block's accumulator a tile later. The last block's H waits in global memory for the next sweep, in bytes
// that saturate: a pair with an H of 255 has passed.
#include "kernels/cuda/block_filter.cuh"
#include "kernels/cuda/one_hot.cuh"

namespace shardblast::kernels::cuda {
namespace {

constexpr unsigned kThreads = 256;
/// An entry is one plane's scores for two neighbouring query letters, which is a row for ldmatrix.
constexpr unsigned kPlaneEntries = kPanelColumns + kBlock - 2;
constexpr unsigned kProfileEntries = kPlanes * kPlaneEntries;

#if __CUDA_ARCH__ >= 800

static_assert(kLargestThreshold <= UINT8_MAX);

constexpr unsigned kWarpRows = 16;
constexpr unsigned kSegmentTiles = kSegmentColumns / kBlock;
/// As many as the registers hold. Not tuned on a GPU.
constexpr unsigned kMostSweptBlocks = 8;

/// Two columns of row r, then two of row r + 8.
using Cells = int[4];

__device__ void build_profile(const Panel& panel, const uint2 (&matrix)[kPadding + 1][kPlanes],
                              uint4* profile) {
  for (unsigned at = threadIdx.x; at < kProfileEntries; at += kThreads) {
    const uint2 first = matrix[panel.letters[at % kPlaneEntries]][at / kPlaneEntries];
    const uint2 second = matrix[panel.letters[at % kPlaneEntries + 1]][at / kPlaneEntries];
    profile[at] = {first.x, first.y, second.x, second.y};
  }
}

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

/// Moves every block on by a tile. `carry` comes as the previous sweep's H here, and leaves as this one's.
template <unsigned Blocks>
__device__ __forceinline__ void add_tile(const OneHotBlock (&blocks)[Blocks], std::uint32_t scores,
                                         Cells (&h)[Blocks], std::uint32_t& carry, int (&top)[2]) {
#pragma unroll
  for (unsigned plane = 0; plane < kPlanes; ++plane) {
    const uint4 b = load_scores(scores + plane * kPlaneEntries * sizeof(uint4));
#pragma unroll
    for (unsigned k = 0; k < Blocks; ++k) multiply_add(h[k], blocks[k].planes[plane], b, blocks[k].sparsity);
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
    for (unsigned k = Blocks - 1; k > 0; --k) h[k][c] = max(h[k - 1][c], 0);
    h[0][c] = static_cast<int>(__byte_perm(incoming, 0, 0x4440 + c));
  }
}

/// A warp's rows against one panel, as a thread sees them.
struct Strip {
  const FilterJob& job;
  const Panel& panel;
  const std::uint8_t* code_of;
  std::uint32_t scores;  ///< for load_scores(), at the first tile
  uint4* carries;        ///< a word for each tile; segments are kThreads apart
  SubjectRow rows[2];
  unsigned blocks;

  /// The threads of a quad read four letters each.
  [[nodiscard]] __device__ OneHotBlock read_block(unsigned block) const {
    const SubjectRow row = threadIdx.x % 2 == 0 ? rows[0] : rows[1];
    std::uint32_t own = 0;
#pragma unroll
    for (unsigned p = 0; p < 4; ++p) {
      const unsigned at = block * kBlock + threadIdx.x % 4 / 2 * 4 + p;
      own |= std::uint32_t{code_of[at < row.length ? job.subjects.letters[row.start + at] : kPadding]}
             << 8 * p;
    }
    std::uint32_t words[4];
#pragma unroll
    for (int member = 0; member < 4; ++member) words[member] = __shfl_sync(kAllLanes, own, member, 4);
    return one_hot_block<1>(words, own);
  }

  template <unsigned Blocks>
  __device__ __forceinline__ void sweep(unsigned first) const {
    OneHotBlock letters[Blocks];
#pragma unroll
    for (unsigned k = 0; k < Blocks; ++k) letters[k] = read_block(first + k);
    const unsigned segments = panel.segments;
    const unsigned loaded = first > 0 ? segments : 0;
    uint4 next = loaded > 0 ? carries[0] : uint4{};
    for (unsigned segment = 0; segment < segments;) {
      const std::uint32_t later_starts = panel.window_starts >> segment >> 1;
      const unsigned window_end =
          later_starts == 0 ? segments : segment + __ffs(static_cast<int>(later_starts));
      Cells h[Blocks] = {};
      int top[2] = {};
#pragma unroll 1
      for (; segment < window_end; ++segment) {
        std::uint32_t carry[kSegmentTiles] = {next.x, next.y, next.z, next.w};
        if (segment + 1 < loaded) next = carries[(segment + 1) * kThreads];
#pragma unroll
        for (unsigned tile = 0; tile < kSegmentTiles; ++tile) {
          add_tile(letters, scores + (segment * kSegmentColumns + tile * kBlock) * sizeof(uint4), h,
                   carry[tile], top);
        }
        if (first + Blocks < blocks) carries[segment * kThreads] = {carry[0], carry[1], carry[2], carry[3]};
      }
      keep_if_passing(job, panel, segment - 1, rows[0], top[0]);
      keep_if_passing(job, panel, segment - 1, rows[1], top[1]);
    }
  }

  /// Ends with shorter sweeps, so as to multiply little padding.
  template <unsigned Blocks>
  __device__ __forceinline__ void sweep_from(unsigned first) const {
    // Below two blocks, the loads of the profile take longer than the products.
    constexpr unsigned kMostPadding = 1;
#pragma unroll 1
    for (; first + Blocks <= blocks + kMostPadding; first += Blocks) sweep<Blocks>(first);
    if constexpr (Blocks > kMostPadding + 1) sweep_from<Blocks / 2>(first);
  }
};

__device__ __forceinline__ void filter_with_warps(const FilterJob& job, uint4* carries) {
  extern __shared__ uint4 paired_profile[];
  __shared__ Panel panel;
  __shared__ uint2 matrix[kPadding + 1][kPlanes];
  __shared__ std::uint8_t code_of[kMatrixSize];
  for (unsigned at = threadIdx.x; at < sizeof matrix; at += kThreads) {
    reinterpret_cast<std::int8_t*>(matrix)[at] = job.matrix.scores[at / kFilterLetters][at % kFilterLetters];
  }
  if (threadIdx.x <= kPadding) code_of[threadIdx.x] = one_hot_code(static_cast<Letter>(threadIdx.x));
  const unsigned lane = threadIdx.x % kWarp;
  const auto scores =
      static_cast<std::uint32_t>(__cvta_generic_to_shared(paired_profile + lane % 8 + lane / 8 * 2));
  const std::uint32_t units = job.subjects.groups * (kGroupRows / kWarpRows);

  for_each_open_panel(job, units, [&](std::uint32_t index) {
    copy_panel(job.panels[index], panel);
    build_profile(job.panels[index], matrix, paired_profile);
    __syncthreads();
    while (true) {
      const std::uint32_t unit = __shfl_sync(kAllLanes, lane == 0 ? atomicAdd(&job.claimed[index], 1) : 0, 0);
      if (unit >= units) break;
      const SubjectRow* rows = job.subjects.rows + unit * kWarpRows + lane / 4;
      const unsigned longest =
          __reduce_max_sync(kAllLanes, max(unsigned{rows[0].length}, unsigned{rows[8].length}));
      const Strip strip{.job = job,
                        .panel = panel,
                        .code_of = code_of,
                        .scores = scores,
                        .carries = carries + blockIdx.x * kPanelSegments * kThreads + threadIdx.x,
                        .rows = {rows[0], rows[8]},
                        .blocks = divide_up(longest, kBlock)};
      strip.sweep_from<kMostSweptBlocks>(0);
    }
  });
}

#else

__device__ void filter_with_warps(const FilterJob& /*job*/, uint4* /*carries*/) { __trap(); }

#endif

__global__ void __launch_bounds__(kThreads, 1)
    filter_kernel(const __grid_constant__ FilterJob job, uint4* carries) {
  filter_with_warps(job, carries);
}

}  // namespace

bool WarpFilter::runs_on(const Gpu& gpu) {
  if (gpu.capability < 80) return false;
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, filter_kernel), "load its kernels");
  return attributes.ptxVersion >= 80;
}

void WarpFilter::run(const FilterJob& job, const Gpu& gpu, DeviceArray<std::uint8_t>& scratch,
                     const Stream& stream) const {
  constexpr std::size_t kCarryBytesPerBlock = kThreads * kPanelSegments * sizeof(uint4);
  Grid grid = resident_grid(filter_kernel, gpu, kThreads, kProfileEntries * sizeof(uint4));
  grid.blocks = std::clamp<std::size_t>(carry_bytes_ / kCarryBytesPerBlock, 1, grid.blocks);
  launch(filter_kernel, grid, stream, job,
         reinterpret_cast<uint4*>(scratch.reserve(grid.blocks * kCarryBytesPerBlock)));
}

}  // namespace shardblast::kernels::cuda
