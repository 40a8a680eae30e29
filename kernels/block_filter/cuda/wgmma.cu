// The block filter on Hopper's sparse FP8 tensor cores.
//
// A block's sums W are a matrix product: 64 subject rows (8 positions of 16 slots, which
// are 2:4 sparse) times the profile of a tile of 256 query columns in shared memory, as two wgmma.sp of 8
// slots each. H is the FP16 accumulator, scaled so that its bits are the integer; that is exact to 2,048,
// far above any threshold. A thread's columns lie 8 apart, so the step along the diagonal stays in its
// registers. The last 8 columns wait in global memory for the next tiles, in bytes that may wrap: a pair with
// an H of 255 has passed.
#include "kernels/block_filter/cuda/common.cuh"
#include "kernels/block_filter/cuda/operands.cuh"

namespace shardblast::kernels::cuda {
namespace {

using Job = FilterJob<WarpgroupPanel>;
using Profile = PairedProfile<WarpgroupPanel>;

constexpr unsigned kMostBlocks = kSubjectWindow / kBlock;
constexpr unsigned kTileColumns = 256;
/// compute-sanitizer takes a tile's operand to span four entries for each column, as it would if columns
/// shared none. The spare room keeps that span in bounds.
constexpr std::size_t kSharedBytes = (Profile::kEntries + 3 * kTileColumns) * sizeof(uint4);

static_assert(kGroupThreads * kMostBlocks * sizeof(std::uint32_t) <= kLeastCarryRoom);

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

static_assert(kLargestThreshold <= UINT8_MAX && WarpgroupPanel::kSegmentColumns == kStripe);

constexpr unsigned kTileSegments = kTileColumns / WarpgroupPanel::kSegmentColumns;
/// The products use all of the shared memory's bandwidth, so every load and store delays them. Two tiles at
/// once halve those, and fill the registers of two warpgroups: on an H100, 2% faster than three with one
/// each.
constexpr unsigned kMostTiles = 2;
constexpr std::uint32_t kHalfOnes = 0x3c003c00;
constexpr std::uint32_t kHalfMinusOnes = 0xbc00bc00;
/// 1 is 2^-15, as an E5M2. Scores count 2^-9, the least E4M3, and so products count the least half.
using Table = LetterTable<0x02, 0x82>;

using Cells = std::uint32_t[64];  // 32 pairs of columns, in 2 rows
using Maxima = std::uint32_t[kTileSegments][2];
constexpr unsigned kSegmentCells = 64 / kTileSegments;

__device__ __forceinline__ std::uint32_t scale_and_clamp(std::uint32_t cells, std::uint32_t factor,
                                                         std::uint32_t added) {
  std::uint32_t result = 0;
  asm("fma.rn.relu.f16x2 %0, %1, %2, %3;" : "=r"(result) : "r"(cells), "r"(factor), "r"(added));
  return result;
}

__device__ __forceinline__ int larger_half(std::uint32_t cells) {
  return static_cast<int>(max(cells >> 16, cells & 0xffff));
}

#define SHARDBLAST_EIGHT(i)                                                                   \
  "+r"(h[i]), "+r"(h[i + 1]), "+r"(h[i + 2]), "+r"(h[i + 3]), "+r"(h[i + 4]), "+r"(h[i + 5]), \
      "+r"(h[i + 6]), "+r"(h[i + 7])

__device__ __forceinline__ void multiply_add(Cells& h, const std::uint32_t (&a)[4], std::uint64_t descriptor,
                                             std::uint32_t sparsity) {
  asm volatile(
      "wgmma.mma_async.sp.sync.aligned.m64n256k64.f16.e5m2.e4m3 "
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

/// Starts a block's products, and commits each tile's by itself.
template <unsigned Tiles>
__device__ __forceinline__ void start_products(Cells (&h)[Tiles], LetterBlock& letters,
                                               std::uint64_t descriptor) {
#pragma unroll
  for (auto& plane : letters.planes) pin(plane);
#pragma unroll
  for (Cells& cells : h) pin(cells);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (unsigned tile = 0; tile < Tiles; ++tile) {
#pragma unroll
    for (unsigned plane = 0; plane < kPlanes; ++plane) {
      multiply_add(h[tile], letters.planes[plane],
                   descriptor + tile * kTileColumns + plane * Profile::kPlaneEntries, letters.sparsity);
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  }
}

template <unsigned StillRunning>
__device__ __forceinline__ void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(StillRunning) : "memory");
}

/// Raises the maxima, and moves H on by 8 columns. Returns what leaves the tile; `incoming` enters it. Bit s
/// of `window_ends` stops H from leaving segment s. `added` clears a row that has ended.
__device__ __forceinline__ uint2 step_diagonals(Cells& h, uint2 incoming, std::uint32_t window_ends,
                                                const std::uint32_t (&added)[2], Maxima& top) {
  pin(h);
  // Halves that are not negative order like 16-bit integers, so DPX takes their maximum.
#pragma unroll
  for (unsigned i = 0; i < 32; ++i) {
    const unsigned at = i / 2 * 4 + i % 2;
    std::uint32_t& best = top[at / kSegmentCells][i % 2];
    best = __vimax3_s16x2(best, h[at], h[at + 2]);
  }
  const auto leaving = [&](unsigned i) {
    const bool ends_window =
        i % kSegmentCells + 2 >= kSegmentCells && (window_ends >> i / kSegmentCells & 1) != 0;
    return scale_and_clamp(h[i], ends_window ? 0 : kHalfOnes, added[i % 2]);
  };
  const uint2 outgoing{leaving(62), leaving(63)};
#pragma unroll
  for (unsigned i = 63; i >= 2; --i) h[i] = leaving(i - 2);
  h[0] = incoming.x;
  h[1] = incoming.y;
  pin(h);
  return outgoing;
}

/// A group of rows against one panel, as a thread sees it.
struct Strip {
  const Job& job;
  const WarpgroupPanel& panel;
  std::uint32_t index;  ///< the panel's
  Table table;
  std::uint64_t descriptor;
  const std::uint32_t* codes;
  std::uint32_t* carries;  ///< blocks are kGroupThreads apart, as for the codes
  const SubjectRow* rows;  ///< the group's, in shared memory
  std::uint32_t group;
  unsigned blocks;
  std::uint32_t first_code = codes[0];
  /// The last block of each row, in a half.
  std::uint32_t last_blocks =
      divide_up<unsigned>(row(0).length, kBlock) | divide_up<unsigned>(row(1).length, kBlock) << 16;

  [[nodiscard]] __device__ __forceinline__ NumberedRow row(unsigned half) const {
    return {rows[row_of(threadIdx.x, half)], group * kGroupRows + row_of(threadIdx.x, half)};
  }

  __device__ __forceinline__ void scan_panel() const {
    const unsigned tiles = __shfl_sync(kAllLanes, divide_up(panel.segments, kTileSegments), 0);
    unsigned tile = 0;
#pragma unroll 1
    for (; tile + kMostTiles <= tiles; tile += kMostTiles) scan_tiles<kMostTiles>(tile);
    if (tile < tiles) scan_tiles<1>(tile);
  }

  template <unsigned Tiles>
  __device__ __forceinline__ void scan_tiles(unsigned first_tile) const {
    constexpr unsigned kSegments = Tiles * kTileSegments;
    const unsigned first = first_tile * kTileSegments;
    const unsigned lane = threadIdx.x % kWarp;
    // Unlike a ballot, this lands in a uniform register, and so does all that is made of it.
    const std::uint32_t window_ends = __reduce_or_sync(
        kAllLanes, lane < kSegments && panel.starts_window(first + lane + 1) ? 1U << lane : 0);
    const bool carries_in = __any_sync(kAllLanes, !panel.starts_window(first));
    const bool carries_out = (window_ends >> (kSegments - 1) & 1) == 0;
    Cells h[Tiles] = {};
    Maxima top[Tiles] = {};
    uint2 passed{};
    // Gives the tile's H to the block after `block`.
    const auto step = [&](unsigned tile, unsigned block) {
      const std::uint32_t added[2] = {block + 1 < (last_blocks & 0xffff) ? 0 : kHalfMinusOnes,
                                      (block + 2) << 16 <= last_blocks ? 0 : kHalfMinusOnes};
      passed = step_diagonals(h[tile], passed, window_ends >> tile * kTileSegments, added, top[tile]);
    };
    const auto finish = [&](unsigned block) {
      step(Tiles - 1, block);
      if (carries_out) carries[block * kGroupThreads] = __byte_perm(passed.x, passed.y, 0x6420);
    };
    // The first tile's cells are worked on while the second's products run. The second's wait for the next
    // turn, or the assembler would wait for both before it starts on either.
    const std::uint64_t profile = descriptor + first_tile * kTileColumns;
    std::uint32_t next = first_code;
#pragma unroll 1
    for (unsigned block = 0; block < blocks; ++block) {
      LetterBlock letters = table.block_of(next);
      next = codes[(block + 1) * kGroupThreads];
      const std::uint32_t bytes = carries_in ? carries[block * kGroupThreads] : 0;
      if (block > 0) finish(block - 1);
#pragma unroll
      for (auto& plane : letters.planes) pin(plane);
      start_products(h, letters, profile);
      passed = {__byte_perm(bytes, 0, 0x4140), __byte_perm(bytes, 0, 0x4342)};
      if constexpr (Tiles > 1) {
        wait_for_products<1>();
        step(0, block);
      }
      wait_for_products<0>();
    }
    finish(blocks - 1);
    judge_segments(first, top);
    __syncwarp();
  }

  /// Few maxima reach even the lowest threshold of these segments. Those are listed, by fours, so that the
  /// code which judges them stands only once.
  template <unsigned Tiles>
  __device__ __forceinline__ void judge_segments(unsigned first, const Maxima (&top)[Tiles]) const {
    constexpr unsigned kFours = 2 * Tiles * kTileSegments / 4;
    const unsigned own = min(first + threadIdx.x % kWarp, panel.segments - 1);
    const int term =
        __reduce_min_sync(kAllLanes, panel.query_term[own] - (panel.band_lead[own] << kTermBits));
    const int cap = __reduce_min_sync(kAllLanes, kLargestThreshold - panel.band_lead[own]);
    // Carries into the sign of a half that is high enough.
    const auto boost_of = [&](const SubjectRow& own) {
      return (0x8000U - max(0, min(filter_threshold(term, own.term), cap))) * 0x10001;
    };
    const std::uint32_t boosts[2] = {boost_of(row(0)), boost_of(row(1))};
    uint4 listed[kFours];
    std::uint32_t is_listed = 0;
#pragma unroll
    for (unsigned at = 0; at < kFours; ++at) {
      const auto of = [&](unsigned segment) {
        return top[at / 2 * 4 / kTileSegments][at / 2 * 4 % kTileSegments + segment][at % 2];
      };
      if (((__vimax3_s16x2(__vmaxs2(of(0), of(1)), of(2), of(3)) + boosts[at % 2]) & 0x80008000) == 0)
        continue;
      listed[at] = {of(0), of(1), of(2), of(3)};
      is_listed |= 1U << at;
    }
#pragma unroll 1
    while (__any_sync(kAllLanes, is_listed != 0)) {
      const unsigned at = is_listed == 0 ? 0 : __ffs(static_cast<int>(is_listed)) - 1;
      const uint4 four = is_listed == 0 ? uint4{} : listed[at];
      const std::uint32_t cells[] = {four.x, four.y, four.z, four.w};
      const NumberedRow own_row = is_listed == 0 ? NumberedRow{} : row(at % 2);
#pragma unroll
      for (unsigned segment = 0; segment < 4; ++segment)
        judge_stripe(job, panel, index, first + at / 2 * 4 + segment, own_row, larger_half(cells[segment]));
      is_listed &= is_listed - 1;
    }
  }
};

__device__ __forceinline__ void filter_panels(const Job& job, InterleavedRows rows, std::uint32_t* carries) {
  extern __shared__ __align__(128) uint4 fp8_profile[];
  __shared__ WarpgroupPanel panel;
  __shared__ std::uint32_t claims[2];
  __shared__ SubjectRow group_rows[kGroupRows];
  // In entries, and without a swizzle. The core matrices overlap: they lie 2 apart along K, and 8 along N.
  const std::uint64_t descriptor =
      __cvta_generic_to_shared(fp8_profile) / sizeof(uint4) | std::uint64_t{2} << 16 | std::uint64_t{8} << 32;

  const Table table;

  for_each_open_panel(job, job.subjects.groups, panel, [&](std::uint32_t index) {
    Profile::build(job.profiles, index, fp8_profile);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    for (unsigned slot = 0;; slot ^= 1) {
      if (threadIdx.x == 0) claims[slot] = atomicAdd(&job.claimed[index], 1);
      __syncthreads();
      // The shuffles tell the compiler that these are uniform, which frees their registers.
      const std::uint32_t group = __shfl_sync(kAllLanes, claims[slot], 0);
      if (group >= job.subjects.groups) break;
      if (threadIdx.x % 4 < 2) {
        const unsigned own = row_of(threadIdx.x, threadIdx.x % 2);
        group_rows[own] = job.subjects.rows[group * kGroupRows + own];
      }
      __syncwarp();
      const std::uint32_t first_block = rows.first_blocks[group];
      const Strip strip{.job = job,
                        .panel = panel,
                        .index = index,
                        .table = table,
                        .descriptor = descriptor,
                        .codes = rows.codes + std::size_t{first_block} * kGroupThreads + threadIdx.x,
                        .carries = carries + blockIdx.x * kMostBlocks * kGroupThreads + threadIdx.x,
                        .rows = group_rows,
                        .group = group,
                        .blocks = __shfl_sync(kAllLanes, rows.first_blocks[group + 1] - first_block, 0)};
      strip.scan_panel();
    }
  });
}

__device__ bool built_for_hopper = true;

#else

__device__ void filter_panels(const Job& /*job*/, InterleavedRows /*rows*/, std::uint32_t* /*carries*/) {
  __trap();
}

__device__ bool built_for_hopper = false;

#endif

__global__ void __launch_bounds__(kGroupThreads, 1)
    filter_kernel(const __grid_constant__ Job job, InterleavedRows rows, std::uint32_t* carries) {
  filter_panels(job, rows, carries);
}

}  // namespace

ByteRow fp8_filter_row(const ScoreRow& row) {
  // Up to 15, an E4M3's bits are a sign and a count of its least value.
  ByteRow bytes = filter_row(row);
  for (std::int8_t& score : bytes.scores) score = static_cast<std::int8_t>(score < 0 ? 0x80 - score : score);
  return bytes;
}

bool can_filter_with_warpgroups(const Gpu& gpu) {
  if (gpu.capability != 90) return false;
  bool built = false;
  check(cudaMemcpyFromSymbol(&built, built_for_hopper, sizeof built), "load its kernels");
  return built;
}

void filter_with_warpgroups(const Job& job, InterleavedRows rows, CarryRoom room, const Gpu& gpu,
                            const Stream& stream) {
  launch_with_carries(filter_kernel, resident_grid(filter_kernel, gpu, kGroupThreads, kSharedBytes),
                      kGroupThreads * kMostBlocks, job, rows, room, stream);
}

}  // namespace shardblast::kernels::cuda
