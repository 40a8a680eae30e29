// The block filter on Hopper's sparse FP8 tensor cores.
//
// A block's sums W are a matrix product: 64 subject rows of one-hot letters (8 positions of 24 letters, which
// is 2:4 sparse) times the profile of 256 query columns in shared memory, as three wgmma.sp of 8 letters
// each. H is the FP16 accumulator. It is exact to 2,048, far above any threshold. A thread's columns lie 8
// apart, so the step along the diagonal stays in its registers; the last 8 columns of a tile pass to the next
// tile through global memory.
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "kernels/cuda/block_filter.cuh"
#include "kernels/cuda/one_hot.cuh"
#include "kernels/cuda/prefix_sum.hpp"

namespace shardblast::kernels::cuda {
namespace {

constexpr unsigned kGroupThreads = 128;
constexpr unsigned kWarpgroups = 4;
constexpr unsigned kThreads = kWarpgroups * kGroupThreads;
constexpr unsigned kProfileBytes = kPanelColumns * kPlanes * 64;
constexpr unsigned kMostBlocks = kSubjectWindow / kBlock;
constexpr unsigned kBlockBytes = kGroupRows * kBlock;

/// Subject letters, regrouped so that a thread's operand for one block is one 16-byte load.
struct InterleavedRows {
  const uint4* codes;                 ///< for each group, block and quad of threads: rows r and r + 8
  const std::uint32_t* first_blocks;  ///< of each group
};

__global__ void count_blocks(OrderedSubjects subjects, std::uint32_t* blocks) {
  const std::uint32_t group = item_index();
  if (group > subjects.groups) return;
  std::uint32_t longest = 0;
  for (std::uint32_t row = 0; row < kGroupRows && group < subjects.groups; ++row) {
    longest = max(longest, std::uint32_t{subjects.rows[group * kGroupRows + row].length});
  }
  blocks[group] = divide_up(longest, kBlock);
}

__global__ void interleave(OrderedSubjects subjects, const std::uint32_t* first_blocks,
                           std::uint64_t* codes) {
  __shared__ std::uint8_t code_of[kMatrixSize];
  if (threadIdx.x <= kPadding) code_of[threadIdx.x] = one_hot_code(static_cast<Letter>(threadIdx.x));
  __syncthreads();
  const unsigned slot = threadIdx.x / 4;
  const SubjectRow row =
      subjects.rows[blockIdx.x * kGroupRows + slot / 16 * 16 + slot % 16 / 2 + slot % 2 * 8];
  const std::uint32_t first = first_blocks[blockIdx.x];
  for (unsigned block = threadIdx.x % 4; first + block < first_blocks[blockIdx.x + 1]; block += 4) {
    std::uint64_t word = 0;
#pragma unroll
    for (unsigned p = 0; p < kBlock; ++p) {
      const unsigned at = block * kBlock + p;
      word |= std::uint64_t{code_of[at < row.length ? subjects.letters[row.start + at] : kPadding]} << 8 * p;
    }
    codes[std::size_t{first + block} * kGroupRows + slot] = word;
  }
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

constexpr unsigned kTileColumns = 256;
constexpr unsigned kTileSegments = kTileColumns / kSegmentColumns;
constexpr unsigned kPlaneBytes = kTileColumns * 64;
constexpr std::uint32_t kHalfOnes = 0x3c003c00;
constexpr unsigned kFp8One = 0x38;

using Cells = std::uint32_t[64];  // 2 rows of 32 pairs of columns

/// No swizzle: core matrices of 8 columns by 16 bytes, 128 bytes apart along K and 512 along N.
__device__ void build_profile(const Panel& panel, const uint2 (&matrix)[kPadding + 1][kPlanes],
                              uint4* profile) {
  for (unsigned at = threadIdx.x; at < kProfileBytes / 16; at += kThreads) {
    const unsigned tile_plane = at / (kPlaneBytes / 16);
    const unsigned inside = at % (kPlaneBytes / 16);
    const unsigned position =
        tile_plane / kPlanes * kTileColumns + inside / 32 * 8 + inside % 8 + inside / 8 % 4 * 2;
    const uint2 first = matrix[panel.letters[position]][tile_plane % kPlanes];
    const uint2 second = matrix[panel.letters[position + 1]][tile_plane % kPlanes];
    profile[at] = {first.x, first.y, second.x, second.y};
  }
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ __forceinline__ std::uint32_t scale_and_clamp(std::uint32_t cells, std::uint32_t factor) {
  std::uint32_t result = 0;
  asm("fma.rn.relu.f16x2 %0, %1, %2, %3;" : "=r"(result) : "r"(cells), "r"(factor), "r"(0));
  return result;
}

#define SHARDBLAST_EIGHT(i)                                                                   \
  "+r"(h[i]), "+r"(h[i + 1]), "+r"(h[i + 2]), "+r"(h[i + 3]), "+r"(h[i + 4]), "+r"(h[i + 5]), \
      "+r"(h[i + 6]), "+r"(h[i + 7])

__device__ __forceinline__ void multiply_add(Cells& h, const std::uint32_t (&a)[4], std::uint64_t descriptor,
                                             std::uint32_t sparsity) {
  asm volatile(
      "wgmma.mma_async.sp.sync.aligned.m64n256k64.f16.e4m3.e4m3 "
      "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
      "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,"
      "%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63},"
      "{%64,%65,%66,%67}, %68, %69, 0, 1, 1, 1;"
      : SHARDBLAST_EIGHT(0), SHARDBLAST_EIGHT(8), SHARDBLAST_EIGHT(16), SHARDBLAST_EIGHT(24),
        SHARDBLAST_EIGHT(32), SHARDBLAST_EIGHT(40), SHARDBLAST_EIGHT(48), SHARDBLAST_EIGHT(56)
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(descriptor), "r"(sparsity));
}

/// Keeps the compiler from moving work on these registers across the asynchronous product.
template <unsigned N>
__device__ __forceinline__ void pin(std::uint32_t (&registers)[N]) {
#pragma unroll
  for (auto& value : registers) asm volatile("" : "+r"(value)::"memory");
}

__device__ __forceinline__ void add_block(Cells& h, uint4 codes, std::uint64_t descriptor) {
  const unsigned member = threadIdx.x % 4;
  const std::uint32_t words[4] = {codes.x, codes.z, codes.y, codes.w};
  const std::uint32_t own =
      member < 2 ? (member == 0 ? codes.x : codes.z) : (member == 2 ? codes.y : codes.w);
  OneHotBlock block = one_hot_block<kFp8One>(words, own);
#pragma unroll
  for (auto& plane : block.planes) pin(plane);
  pin(h);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (unsigned plane = 0; plane < kPlanes; ++plane) {
    multiply_add(h, block.planes[plane], descriptor + (plane * kPlaneBytes >> 4), block.sparsity);
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin(h);
}

struct TileJob {
  const uint4* codes;
  uint2* carry;
  std::uint64_t descriptor;
  unsigned blocks;
  std::uint32_t window_starts;  ///< from this tile's first segment on
  bool carries_out;
};

/// `top` gets the largest H for each segment and each of the thread's two rows.
__device__ __forceinline__ void scan_tile(const TileJob& tile, std::uint32_t (&top)[2 * kTileSegments]) {
  Cells h = {};
  uint4 next = tile.codes[0];
#pragma unroll 1
  for (unsigned block = 0; block < tile.blocks; ++block) {
    const uint4 codes = next;
    next = tile.codes[(block + 1) * (kBlockBytes / 16)];
    const uint2 incoming = (tile.window_starts & 1) == 0 ? tile.carry[block * kGroupThreads] : uint2{};
    add_block(h, codes, tile.descriptor);

    // Halves that are not negative order like 16-bit integers, so DPX takes their maximum.
#pragma unroll
    for (unsigned i = 0; i < 32; ++i) {
      std::uint32_t& best = top[i / 4 * 2 + i % 2];
      const unsigned at = i / 2 * 4 + i % 2;
      best = __vimax3_s16x2(best, h[at], h[at + 2]);
    }
    if (tile.carries_out) {
      tile.carry[block * kGroupThreads] = {scale_and_clamp(h[62], kHalfOnes),
                                           scale_and_clamp(h[63], kHalfOnes)};
    }
#pragma unroll
    for (unsigned i = 63; i >= 2; --i) {
      const bool starts_window = i % 8 < 2 && (tile.window_starts >> i / 8 & 1) != 0;
      h[i] = scale_and_clamp(h[i - 2], starts_window ? 0 : kHalfOnes);
    }
    h[0] = incoming.x;
    h[1] = incoming.y;
  }
}

__device__ __forceinline__ void scan_group(const FilterJob& job, const Panel& panel, InterleavedRows rows,
                                           std::uint32_t group, std::uint64_t descriptor, uint2* carry) {
  const unsigned quad = threadIdx.x % kGroupThreads / 4;
  const std::uint32_t first_block = rows.first_blocks[group];
  // The shuffles tell the compiler that these are uniform, which frees their registers.
  const unsigned blocks = __shfl_sync(kAllLanes, rows.first_blocks[group + 1] - first_block, 0);
  const unsigned tiles = __shfl_sync(kAllLanes, divide_up(panel.segments, kTileSegments), 0);
  const std::uint32_t window_starts = __shfl_sync(kAllLanes, panel.window_starts, 0);
#pragma unroll 1
  for (unsigned tile = 0; tile < tiles; ++tile) {
    std::uint32_t top[2 * kTileSegments] = {};
    const std::uint32_t starts = window_starts >> tile * kTileSegments;
    scan_tile({.codes = rows.codes + std::size_t{first_block} * (kBlockBytes / 16) + quad,
               .carry = carry,
               .descriptor = descriptor + (tile * kPlanes * kPlaneBytes >> 4),
               .blocks = blocks,
               .window_starts = starts,
               .carries_out = tile + 1 < tiles && (starts >> kTileSegments & 1) == 0},
              top);
#pragma unroll
    for (unsigned half = 0; half < 2; ++half) {
      const SubjectRow row = job.subjects.rows[group * kGroupRows + quad / 8 * 16 + quad % 8 + half * 8];
#pragma unroll
      for (unsigned segment = 0; segment < kTileSegments; ++segment) {
        const std::uint32_t pair = top[2 * segment + half];
        const auto best = static_cast<unsigned short>(max(pair >> 16, pair & 0xffff));
        keep_if_passing(job, panel, tile * kTileSegments + segment, row,
                        __half2int_rz(__ushort_as_half(best)));
      }
    }
  }
}

__device__ __forceinline__ void filter_with_warpgroups(const FilterJob& job, InterleavedRows rows,
                                                       uint2* carries) {
  extern __shared__ __align__(128) uint4 fp8_profile[];
  __shared__ Panel panel;
  __shared__ uint2 matrix[kPadding + 1][kPlanes];
  __shared__ std::uint32_t claims[kWarpgroups][2];
  for (unsigned at = threadIdx.x; at < sizeof matrix; at += kThreads) {
    const auto score = int{job.matrix.scores[at / kFilterLetters][at % kFilterLetters]};
    reinterpret_cast<std::uint8_t*>(matrix)[at] =
        __nv_cvt_float_to_fp8(static_cast<float>(score), __NV_SATFINITE, __NV_E4M3);
  }
  const unsigned warpgroup = __shfl_sync(kAllLanes, threadIdx.x / kGroupThreads, 0);
  const unsigned thread = threadIdx.x % kGroupThreads;
  uint2* carry =
      carries + std::size_t{blockIdx.x * kWarpgroups + warpgroup} * kMostBlocks * kGroupThreads + thread;
  const std::uint64_t descriptor = __cvta_generic_to_shared(fp8_profile) >> 4 |
                                   std::uint64_t{128 >> 4} << 16 | std::uint64_t{512 >> 4} << 32;

  for_each_open_panel(job, job.subjects.groups, [&](std::uint32_t index) {
    copy_panel(job.panels[index], panel);
    build_profile(job.panels[index], matrix, fp8_profile);
    __syncthreads();
    for (unsigned turn = 0;; turn ^= 1) {
      if (thread == 0) claims[warpgroup][turn] = atomicAdd(&job.claimed[index], 1);
      asm volatile("bar.sync %0, 128;" ::"r"(warpgroup + 1) : "memory");
      const std::uint32_t group = __shfl_sync(kAllLanes, claims[warpgroup][turn], 0);
      if (group >= job.subjects.groups) break;
      scan_group(job, panel, rows, group, descriptor, carry);
    }
  });
}

__device__ bool built_for_hopper = true;

#else

__device__ void filter_with_warpgroups(const FilterJob& /*job*/, InterleavedRows /*rows*/,
                                       uint2* /*carries*/) {
  __trap();
}

__device__ bool built_for_hopper = false;

#endif

__global__ void __launch_bounds__(kThreads, 1)
    filter_kernel(const __grid_constant__ FilterJob job, InterleavedRows rows, uint2* carries) {
  filter_with_warpgroups(job, rows, carries);
}

}  // namespace

bool WarpgroupFilter::runs_on(const Gpu& gpu) {
  if (gpu.capability != 90) return false;
  bool built = false;
  check(cudaMemcpyFromSymbol(&built, built_for_hopper, sizeof built), "load its kernels");
  return built;
}

void WarpgroupFilter::run(const FilterJob& job, const Gpu& gpu, DeviceArray<std::uint8_t>& scratch,
                          const Stream& stream) {
  const std::uint32_t groups = job.subjects.groups;
  std::uint32_t* first_blocks = first_blocks_.reserve(groups + 1);
  launch(count_blocks, grid_for(groups + 1), stream, job.subjects, first_blocks);
  sum_prefixes(first_blocks, groups + 1, scratch, stream);
  // One block more, for the last group's read ahead.
  const std::size_t code_bytes = std::size_t{first_blocks_.at(groups, stream)} * kBlockBytes;
  std::uint8_t* codes = codes_.reserve(code_bytes + kBlockBytes);
  check(cudaMemsetAsync(codes + code_bytes, 0, kBlockBytes, stream.get()), "clear memory");
  launch(interleave, {groups, 4 * kGroupRows}, stream, job.subjects, first_blocks,
         reinterpret_cast<std::uint64_t*>(codes));

  constexpr std::size_t kCarryBytesPerBlock = kThreads * kMostBlocks * sizeof(uint2);
  Grid grid = resident_grid(filter_kernel, gpu, kThreads, kProfileBytes);
  grid.blocks = std::clamp<std::size_t>(carry_bytes_ / kCarryBytesPerBlock, 1, grid.blocks);
  auto* carries = reinterpret_cast<uint2*>(scratch.reserve(grid.blocks * kCarryBytesPerBlock));
  launch(filter_kernel, grid, stream, job,
         InterleavedRows{reinterpret_cast<const uint4*>(codes), first_blocks}, carries);
}

}  // namespace shardblast::kernels::cuda
