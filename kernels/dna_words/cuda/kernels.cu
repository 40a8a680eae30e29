// A thread block copies a tile of the subject to shared memory and looks up its words. Few look-ups hit, and
// buckets differ in size, so each warp gathers its hits in a queue in shared memory and extends them 32 at a
// time.
#include "kernels/dna_words/cuda/kernels.hpp"

#include <cooperative_groups.h>

#include "kernels/common/cuda/launch.cuh"
#include "kernels/common/cuda/prefix_sum.hpp"

namespace shardblast::kernels::cuda {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kTileBases = 1 << 15;
constexpr unsigned kTileWords = (kTileBases + 2 * kHaloBases) / kWordBases;

/// One atomic addition for all the threads that come here together.
template <class T>
__device__ void append(T* list, std::uint64_t capacity, unsigned long long* count, const T& value) {
  const auto together = cooperative_groups::coalesced_threads();
  const unsigned long long first = together.thread_rank() == 0 ? atomicAdd(count, together.size()) : 0;
  const unsigned long long at = together.shfl(first, 0) + together.thread_rank();
  if (at < capacity) list[at] = value;
}

/// Counts bucket b in firsts[b + 1]. After the prefix sum that is its start, and after filling it is its end.
template <bool Fills>
__global__ void table_kernel(const __grid_constant__ SeedTests tests, std::uint32_t positions,
                             WordTable table) {
  const std::uint32_t position = item_index();
  std::uint32_t bit = 0;
  if (position >= positions || !tests.has_key(position, bit)) return;
  const std::uint32_t at = atomicAdd(&table.firsts[tests.shape.bucket_of(bit) + 1], 1);
  if constexpr (Fills) {
    table.positions[at] = position;
  } else {
    atomicOr(&table.bitmap[bit / 32], 1U << bit % 32);
  }
}

struct Bucket {
  std::uint32_t next = 0;
  std::uint32_t end = 0;
};

__device__ Bucket look_up(const SeedJob& job, std::uint64_t bases) {
  const std::uint32_t bit = job.tests.shape.bit_of(bases);
  if ((__ldg(&job.table.bitmap[bit / 32]) >> bit % 32 & 1) == 0) return {};
  const std::uint32_t* firsts = job.table.firsts + job.tests.shape.bucket_of(bit);
  return {__ldg(firsts), __ldg(firsts + 1)};
}

/// Looks up the samples `first` to `last`, which lie in the tile.
__device__ void scan_tile(const SeedJob& job, PackedBases tile, std::uint32_t first, std::uint32_t last,
                          WordHit* queue) {
  const unsigned lane = threadIdx.x % kWarp;
  const std::uint32_t stride = job.tests.shape.stride;
  unsigned queued = 0;
  // Until it is extended, a hit holds its place in the table: that load then runs with all lanes busy.
  const auto extend = [&](WordHit hit) {
    hit.query = __ldg(&job.table.positions[hit.query]);
    if (job.tests.accept_sampled(tile, hit) && hit.subject >= job.begin && hit.subject < job.end) {
      append(job.hits, job.capacity, &job.counts->gapless, hit);
    }
  };
  for (std::uint32_t round = first + (threadIdx.x - lane) * stride; round < last;
       round += kThreads * stride) {
    const std::uint32_t sample = round + lane * stride;
    Bucket bucket = sample < last ? look_up(job, tile.at(sample)) : Bucket{};
    while (const unsigned adding = __ballot_sync(kAllLanes, static_cast<int>(bucket.next < bucket.end))) {
      if (bucket.next < bucket.end)
        queue[queued + __popc(adding & ((1U << lane) - 1))] = {bucket.next++, sample};
      queued += __popc(adding);
      if (queued < kWarp) continue;
      queued -= kWarp;
      __syncwarp();
      const WordHit hit = queue[queued + lane];
      __syncwarp();
      extend(hit);
    }
  }
  __syncwarp();
  if (lane < queued) extend(queue[lane]);
}

__global__ void __launch_bounds__(kThreads) sample_kernel(const __grid_constant__ SeedJob job) {
  __shared__ std::uint64_t words[kTileWords];
  __shared__ WordHit queues[kThreads / kWarp][2 * kWarp];
  const std::uint32_t stride = job.tests.shape.stride;
  const std::uint32_t last = job.end + stride - 1;
  for (std::uint32_t start = job.begin / kWordBases * kWordBases + blockIdx.x * kTileBases; start < last;
       start += gridDim.x * kTileBases) {
    // Also the barrier before the tile is overwritten.
    if (__syncthreads_or(static_cast<int>(threadIdx.x == 0 && __ldcg(&job.counts->gapless) > job.capacity)) !=
        0)
      return;
    const std::uint32_t first_word = (start - kHaloBases) / kWordBases;
    for (unsigned at = threadIdx.x; at < kTileWords && first_word + at < job.subject_words; at += kThreads) {
      words[at] = job.subject[first_word + at];
    }
    __syncthreads();
    scan_tile(job, {words, start - kHaloBases},
              job.begin + round_up(max(start, job.begin) - job.begin, stride), min(start + kTileBases, last),
              queues[threadIdx.x / kWarp]);
  }
}

__global__ void record_start_kernel(const __grid_constant__ SeedJob job) {
  const std::uint32_t record = item_index();
  if (record >= job.records) return;
  const std::uint32_t start = job.record_starts[record];
  if (start < job.begin || start >= job.end || (record > 0 && job.record_starts[record - 1] == start)) return;
  const PackedBases subject{job.subject};
  for (Bucket bucket = look_up(job, subject.at(start)); bucket.next < bucket.end; ++bucket.next) {
    const WordHit hit{job.table.positions[bucket.next], start};
    if (job.tests.accept_at_record_start(subject, hit))
      append(job.hits, job.capacity, &job.counts->gapless, hit);
  }
}

__global__ void __launch_bounds__(kThreads)
    gapped_kernel(const __grid_constant__ SeedJob job, std::uint32_t count, Seed* seeds,
                  std::uint64_t capacity) {
  if (item_index() >= count) return;
  const WordHit hit = job.hits[item_index()];
  if (job.tests.passes_gapped({job.subject}, hit))
    append(seeds, capacity, &job.counts->gapped, job.tests.seed_of(hit));
}

}  // namespace

void build_word_table(const SeedTests& tests, std::uint32_t positions, const WordTable& table,
                      DeviceArray<std::uint8_t>& scratch, const Stream& stream) {
  launch(table_kernel<false>, grid_for(positions), stream, tests, positions, table);
  sum_prefixes(table.firsts, static_cast<std::uint32_t>(tests.shape.buckets() + 1), scratch, stream);
  launch(table_kernel<true>, grid_for(positions), stream, tests, positions, table);
}

void find_gapless_seeds(const SeedJob& job, const Gpu& gpu, const Stream& stream) {
  launch(sample_kernel, resident_grid(sample_kernel, gpu, kThreads, 0), stream, job);
  launch(record_start_kernel, grid_for(job.records), stream, job);
}

void keep_gapped_seeds(const SeedJob& job, std::uint32_t count, Seed* seeds, std::uint64_t capacity,
                       const Stream& stream) {
  if (count > 0) launch(gapped_kernel, grid_for(count), stream, job, count, seeds, capacity);
}

}  // namespace shardblast::kernels::cuda
