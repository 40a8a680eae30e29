#include "kernels/protein_scan/cuda/survivors.hpp"

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "kernels/common/cuda/launch.cuh"

namespace shardblast::kernels::cuda {
namespace {

constexpr int kThreads = 512;

__device__ std::uint32_t count_longer(const OrderedSubjects& subjects, std::uint32_t length) {
  std::uint32_t low = 0;
  for (std::uint32_t high = subjects.count; low < high;) {
    const std::uint32_t middle = (low + high) / 2;
    if (subjects.lengths[middle] > length) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

__device__ SurvivorRun empty_run(const OrderedSubjects& subjects, std::uint32_t top_edge,
                                 std::uint32_t number) {
  const std::uint32_t kind = number % kLengthClasses;
  return {.query = number / kLengthClasses,
          .first_place = kind == 0 ? 0 : count_longer(subjects, top_edge >> (kind - 1)),
          .end_place = kind + 1 == kLengthClasses ? subjects.count : count_longer(subjects, top_edge >> kind),
          .count = 0,
          .letters = 0};
}

/// The bits of one word that lie within the run.
__device__ std::uint32_t word_in_run(BitMatrix bits, const SurvivorRun& run, std::uint32_t word) {
  const std::uint32_t first = word * 32;
  if (first >= run.end_place) return 0;
  std::uint32_t value = bits.row(run.query)[word];
  if (first < run.first_place) value &= kAllLanes << (run.first_place - first);
  if (run.end_place - first < 32) value &= (1U << (run.end_place - first)) - 1;
  return value;
}

__global__ void __launch_bounds__(kThreads)
    count_kernel(OrderedSubjects subjects, BitMatrix bits, std::uint32_t top_edge, SurvivorRun* runs) {
  using Reduce = cub::BlockReduce<std::uint64_t, kThreads>;
  __shared__ Reduce::TempStorage storage;
  SurvivorRun run = empty_run(subjects, top_edge, blockIdx.x);
  std::uint64_t totals = 0;  // subjects in the high half, letters in the low: a slab's fit 32 bits
  for (std::uint32_t word = run.first_place / 32 + threadIdx.x; word * 32 < run.end_place; word += kThreads) {
    for (std::uint32_t value = word_in_run(bits, run, word); value != 0; value &= value - 1) {
      totals += (std::uint64_t{1} << 32) + subjects.lengths[word * 32 + __ffs(static_cast<int>(value)) - 1];
    }
  }
  totals = Reduce(storage).Sum(totals);
  run.count = static_cast<std::uint32_t>(totals >> 32);
  run.letters = totals & kAllLanes;
  if (threadIdx.x == 0) runs[blockIdx.x] = run;
}

__global__ void __launch_bounds__(kThreads)
    list_kernel(BitMatrix bits, const ScoreRun* runs, std::uint32_t* list) {
  using Scan = cub::BlockScan<std::uint32_t, kThreads>;
  __shared__ Scan::TempStorage storage;
  const SurvivorRun run = runs[blockIdx.x].survivors;
  std::uint32_t written = runs[blockIdx.x].first_entry;
  for (std::uint32_t first = run.first_place / 32; first * 32 < run.end_place; first += kThreads) {
    const std::uint32_t word = first + threadIdx.x;
    std::uint32_t value = word_in_run(bits, run, word);
    std::uint32_t before = 0;
    std::uint32_t total = 0;
    Scan(storage).ExclusiveSum(static_cast<std::uint32_t>(__popc(value)), before, total);
    for (; value != 0; value &= value - 1)
      list[written + before++] = word * 32 + __ffs(static_cast<int>(value)) - 1;
    written += total;
    __syncthreads();
  }
}

__device__ std::uint32_t count_below(const std::uint64_t* keys, std::uint32_t count, std::uint64_t key) {
  std::uint32_t low = 0;
  for (std::uint32_t high = count; low < high;) {
    const std::uint32_t middle = low + (high - low) / 2;
    if (keys[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// A thread for each run: there may be millions, and most are short.
__global__ void count_sorted(OrderedSubjects subjects, const std::uint64_t* keys, std::uint32_t count,
                             std::uint32_t top_edge, SurvivorRun* runs, std::uint32_t run_count) {
  if (item_index() >= run_count) return;
  SurvivorRun run = empty_run(subjects, top_edge, item_index());
  const std::uint32_t first = count_below(keys, count, pair_key(run.query, run.first_place));
  run.count = count_below(keys, count, pair_key(run.query, run.end_place)) - first;
  for (std::uint32_t at = 0; at < run.count; ++at)
    run.letters += subjects.lengths[static_cast<std::uint32_t>(keys[first + at])];
  runs[item_index()] = run;
}

__global__ void list_sorted(const std::uint64_t* keys, std::uint32_t count, const ScoreRun* runs,
                            std::uint32_t* places) {
  const SurvivorRun run = runs[blockIdx.x].survivors;
  const std::uint32_t first = count_below(keys, count, pair_key(run.query, run.first_place));
  for (std::uint32_t at = threadIdx.x; at < run.count; at += blockDim.x)
    places[runs[blockIdx.x].first_entry + at] = static_cast<std::uint32_t>(keys[first + at]);
}

}  // namespace

void MarkedSurvivors::count(const OrderedSubjects& subjects, std::uint32_t queries, std::uint32_t top_edge,
                            SurvivorRun* runs, const Stream& stream) const {
  launch(count_kernel, {std::size_t{queries} * kLengthClasses, kThreads}, stream, subjects, bits_, top_edge,
         runs);
}

void MarkedSurvivors::list(const ScoreRun* runs, std::uint32_t run_count, std::uint32_t* places,
                           const Stream& stream) const {
  launch(list_kernel, {run_count, kThreads}, stream, bits_, runs, places);
}

void SortedSurvivors::count(const OrderedSubjects& subjects, std::uint32_t queries, std::uint32_t top_edge,
                            SurvivorRun* runs, const Stream& stream) const {
  const std::uint32_t run_count = queries * kLengthClasses;
  launch(count_sorted, grid_for(run_count), stream, subjects, keys_, count_, top_edge, runs, run_count);
}

void SortedSurvivors::list(const ScoreRun* runs, std::uint32_t run_count, std::uint32_t* places,
                           const Stream& stream) const {
  launch(list_sorted, {run_count, kWarp}, stream, keys_, count_, runs, places);
}

}  // namespace shardblast::kernels::cuda
