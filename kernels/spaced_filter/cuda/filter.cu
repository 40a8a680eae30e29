// A warp takes a subject, 32 positions at a time: ballots give the bit planes, and each lane looks up one
// position. Buckets differ widely in size, so the lanes share out all their entries evenly. The few seeds
// that pass the first test are scored by the whole warp, and a hash set keeps each pair once.
#include "kernels/spaced_filter/cuda/filter.hpp"

#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "kernels/block_filter/contract.hpp"
#include "kernels/common/cuda/prefix_sum.hpp"
#include "kernels/common/cuda/warp.cuh"

namespace shardblast::kernels::cuda {
namespace {

constexpr unsigned kThreads = 256;
/// Queries that a warp remembers to have passed with its subject. A homolog has hundreds of seeds.
constexpr unsigned kRemembered = 128;
constexpr std::uint64_t kEmptySlot = UINT64_MAX;
static_assert(kGaplessCells == 2 * kWarp);

/// Counts bucket b in firsts[b + 1]. After the prefix sum that is its start, and after filling it is its end.
template <bool Fills>
__global__ void index_kernel(const __grid_constant__ SeedTable table, std::uint32_t letters) {
  const std::uint32_t position = item_index();
  if (position >= letters) return;
  const QuerySpan span = table.spans[table.owners[position / kOwnedLetters]];
  const SeedWindow window =
      SeedWindow::at(table.queries.letters + span.start, span.length, position - span.start);
  for (std::uint32_t shape = 0; shape < table.buckets.shape_count; ++shape) {
    if (!window.is_indexed(table.buckets.shapes[shape])) continue;
    const std::uint32_t at = atomicAdd(&table.firsts[table.buckets.of(window.classes, shape) + 1], 1);
    if constexpr (Fills) table.entries[at] = {window.classes, position, least_agreeing(span.length)};
  }
}

struct SeedJob {
  SeedTable table;
  OrderedSubjects subjects;
  std::int32_t threshold_slope;
  std::uint32_t begin;
  std::uint32_t end;
  std::uint32_t shape;
  std::uint32_t capacity;
  std::uint32_t slot_mask;  ///< the set has twice the list's capacity, or more
  unsigned long long* slots;
  std::uint64_t* pairs;
  SeedCounters* counters;

  /// A count above the capacity means that the stretch must be done again, shorter.
  [[nodiscard]] __device__ bool has_overflowed() const {
    return *static_cast<volatile std::uint32_t*>(&counters->pairs) > capacity;
  }

  __device__ void add(std::uint64_t key) const {
    for (auto slot = static_cast<std::uint32_t>(key * 0x9E3779B97F4A7C15 >> 32); !has_overflowed(); ++slot) {
      const std::uint64_t found = atomicCAS(&slots[slot & slot_mask], kEmptySlot, key);
      if (found == key) return;
      if (found != kEmptySlot) continue;
      if (const std::uint32_t at = atomicAdd(&counters->pairs, 1); at < capacity) pairs[at] = key;
      return;
    }
  }
};

/// A seed's surroundings: cells `first` to `end` of its diagonal lie within both sequences.
struct Diagonal {
  std::uint32_t query_position;  ///< among the joined letters
  std::uint32_t subject_position;
  int first;
  int end;
  int threshold;
};

/// All of a warp's lanes call every method together.
class SubjectScan {
 public:
  __device__ SubjectScan(const SeedJob& job, std::uint32_t place, std::uint64_t* remembered)
      : job_(job),
        place_(place),
        length_(job.subjects.lengths[place]),
        letters_(job.subjects.letters + job.subjects.bounds[job.subjects.indexes[place]]),
        term_(length_term(length_, job.threshold_slope)),
        remembered_(remembered) {}

  __device__ void run() const {
    SeedWindow lower = window_at(0);
    for (std::uint32_t first = 0; first < length_; first += kWarp) {
      const SeedWindow upper = window_at(first + kWarp);
      const auto slide = [&](std::uint32_t low, std::uint32_t high) {
        return __funnelshift_r(low, high, lane());
      };
      const SeedWindow own{
          {slide(lower.classes.low, upper.classes.low), slide(lower.classes.middle, upper.classes.middle),
           slide(lower.classes.high, upper.classes.high)},
          slide(lower.unseeded, upper.unseeded)};
      look_up(own, job_.shape, first);
      lower = upper;
    }
  }

 private:
  static __device__ unsigned lane() { return threadIdx.x % kWarp; }

  [[nodiscard]] __device__ SeedWindow window_at(std::uint32_t position) const {
    const std::uint32_t code = seed_code(letters_, length_, std::int64_t{position} - kSeedLead + lane());
    const auto plane = [&](int bit) { return ballot((code >> bit & 1) != 0); };
    return {{plane(0), plane(1), plane(2)}, plane(3)};
  }

  __device__ void look_up(const SeedWindow& own, std::uint32_t shape_number,
                          std::uint32_t first_position) const {
    const SeedTable& table = job_.table;
    const std::uint32_t shape = table.buckets.shapes[shape_number];
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    if ((own.unseeded & shape) == 0) {
      const std::uint32_t* firsts = table.firsts + table.buckets.of(own.classes, shape_number);
      begin = __ldg(firsts);
      end = __ldg(firsts + 1);
    }
    // The 32 buckets as one list, in which this lane's ends before `through`.
    const std::uint32_t through =
        scan_lanes(end - begin, [](std::uint32_t a, std::uint32_t b) { return a + b; });
    const std::uint32_t total = __shfl_sync(kAllLanes, through, kWarp - 1);
    for (std::uint32_t item = lane(); item - lane() < total; item += kWarp) {
      int source = 0;
      for (int step = kWarp / 2; step > 0; step /= 2) {
        if (__shfl_sync(kAllLanes, through, source + step - 1) <= item) source += step;
      }
      const auto from_source = [&](std::uint32_t value) { return __shfl_sync(kAllLanes, value, source); };
      const ClassPlanes classes{from_source(own.classes.low), from_source(own.classes.middle),
                                from_source(own.classes.high)};
      const std::uint32_t at = from_source(end - through) + item;
      const SeedEntry entry = item < total ? table.entries[at] : SeedEntry{};
      const bool passes = item < total && entry.passes_with(classes, shape);
      if (ballot(passes) != 0) test(passes, entry.position, first_position + source);
    }
  }

  /// The second test, for the lanes that have a seed.
  __device__ void test(bool has_seed, std::uint32_t query_position, std::uint32_t subject_position) const {
    std::uint32_t query = 0;
    Diagonal own{query_position, subject_position, 0, 0, 0};
    if (has_seed) {
      query = __ldg(&job_.table.owners[query_position / kOwnedLetters]);
      has_seed = remembered_[query % kRemembered] != pair_key(query, place_);
    }
    if (has_seed) {
      const QuerySpan span = job_.table.spans[query];
      own.first = -static_cast<int>(min(query_position - span.start, subject_position));
      own.end = static_cast<int>(min(span.start + span.length - query_position, length_ - subject_position));
      own.threshold = filter_threshold(span.filter_term, term_);
    }
    __syncwarp();
    for (unsigned waiting = ballot(has_seed); waiting != 0;) {
      const int owner = __ffs(static_cast<int>(waiting)) - 1;
      const auto from_owner = [&](auto value) { return __shfl_sync(kAllLanes, value, owner); };
      waiting &= waiting - 1;
      if (!reaches_threshold({from_owner(own.query_position), from_owner(own.subject_position),
                              from_owner(own.first), from_owner(own.end), from_owner(own.threshold)})) {
        continue;
      }
      waiting &= ballot(query != from_owner(query));
      if (lane() == owner) {
        remembered_[query % kRemembered] = pair_key(query, place_);
        job_.add(pair_key(query, place_));
      }
      __syncwarp();
    }
  }

  /// The best score is the largest rise of the running sum. Each lane has two cells.
  [[nodiscard]] __device__ bool reaches_threshold(const Diagonal& diagonal) const {
    const auto score = [&](int cell) -> int {
      if (cell < diagonal.first || cell >= diagonal.end) return 0;
      return job_.table.queries[diagonal.query_position + cell]
          .scores[letters_[diagonal.subject_position + cell]];
    };
    const int cell = 2 * static_cast<int>(lane()) - kGaplessLead;
    const int first = score(cell);
    const int second = score(cell + 1);
    const int after = scan_lanes(first + second, [](int a, int b) { return a + b; });
    const int between = after - second;
    const int lowest = scan_lanes(min(between - first, between), [](int a, int b) { return min(a, b); });
    return ballot(max(between, after) - lowest >= diagonal.threshold) != 0;
  }

  const SeedJob& job_;
  std::uint32_t place_;
  std::uint32_t length_;
  const Letter* letters_;
  std::int32_t term_;
  std::uint64_t* remembered_;
};

__global__ void __launch_bounds__(kThreads) seed_kernel(const __grid_constant__ SeedJob job) {
  __shared__ std::uint64_t remembered[kThreads / kWarp][kRemembered];
  for (unsigned at = threadIdx.x % kWarp; at < kRemembered; at += kWarp)
    remembered[threadIdx.x / kWarp][at] = kEmptySlot;
  __syncthreads();
  while (true) {
    std::uint32_t place = job.end;
    if (threadIdx.x % kWarp == 0 && !job.has_overflowed())
      place = job.begin + atomicAdd(&job.counters->claimed, 1);
    place = __shfl_sync(kAllLanes, place, 0);
    if (place >= job.end) return;
    SubjectScan(job, place, remembered[threadIdx.x / kWarp]).run();
  }
}

}  // namespace

// The set and the list take 5/8 of the scratch memory at most. The sorted copy takes an eighth more, beside
// it.
SpacedFilter::SpacedFilter(const Gpu& gpu, std::uint64_t scratch_bytes)
    : gpu_(gpu), most_pairs_(scratch_bytes / 8 / sizeof(std::uint64_t)) {}

SeedTable SpacedFilter::index(const ProteinScan& scan, DeviceArray<std::uint8_t>& scratch,
                              const Stream& stream) {
  const JoinedQueries queries(scan.queries);
  const SeedBuckets buckets(scan.seed_shapes, queries.profiles.size());
  const SeedTable table{.queries = queries_.upload(queries.profiles, stream),
                        .owners = owners_.upload(queries.owners, stream),
                        .spans = spans_.upload(queries.spans, stream),
                        .buckets = buckets,
                        .firsts = firsts_.zeroed(buckets.count() + 1, stream),
                        .entries = entries_.reserve(queries.profiles.size() * buckets.shape_count)};
  const auto letters = static_cast<std::uint32_t>(queries.profiles.size());
  launch(index_kernel<false>, grid_for(letters), stream, table, letters);
  sum_prefixes(table.firsts, buckets.count() + 1, scratch, stream);
  launch(index_kernel<true>, grid_for(letters), stream, table, letters);
  return table;
}

std::optional<SortedSurvivors> SpacedFilter::filter(const ProteinScan& scan, const SeedTable& table,
                                                    const OrderedSubjects& subjects,
                                                    std::pair<std::uint32_t, std::uint32_t> places,
                                                    PairOrder order, DeviceArray<std::uint8_t>& scratch,
                                                    const Stream& stream) {
  const std::uint32_t begin = places.first;
  const std::uint32_t end = places.second;
  const std::uint64_t queries = scan.queries.size();
  const std::uint64_t capacity = std::min(queries * (end - begin), std::max(most_pairs_, queries));
  const std::uint64_t slots = std::bit_ceil(2 * capacity);
  auto* memory =
      reinterpret_cast<std::uint64_t*>(scratch.reserve((slots + capacity) * sizeof(std::uint64_t)));
  check(cudaMemsetAsync(memory, 0xff, slots * sizeof(std::uint64_t), stream.get()), "set memory");
  SeedJob job{.table = table,
              .subjects = subjects,
              .threshold_slope = scan.threshold_slope,
              .begin = begin,
              .end = end,
              .shape = 0,
              .capacity = static_cast<std::uint32_t>(capacity),
              .slot_mask = static_cast<std::uint32_t>(slots - 1),
              .slots = reinterpret_cast<unsigned long long*>(memory),
              .pairs = memory + slots,
              .counters = counters_.zeroed(1, stream)};
  // One shape at a time, as more of its table then stays in the cache: 15% faster on an H100.
  for (; job.shape < table.buckets.shape_count; ++job.shape) {
    clear(std::span(&job.counters->claimed, 1), stream);
    launch(seed_kernel, resident_grid(seed_kernel, gpu_, kThreads, 0), stream, job);
  }
  const std::uint32_t count = counters_.at(0, stream).pairs;
  if (count > capacity) return std::nullopt;

  cub::DoubleBuffer<std::uint64_t> keys(job.pairs, sorted_.reserve(capacity));
  run_cub(sort_scratch_, [&](void* temporary, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(temporary, bytes, keys, static_cast<int>(count), 0,
                                          order == PairOrder::kBySubject
                                              ? static_cast<int>(std::bit_width(end))
                                              : 32 + static_cast<int>(std::bit_width(queries)),
                                          stream.get());
  });
  if (keys.Current() != sorted_.get()) {
    check(cudaMemcpyAsync(sorted_.get(), keys.Current(), count * sizeof(std::uint64_t),
                          cudaMemcpyDeviceToDevice, stream.get()),
          "copy on the GPU");
  }
  return SortedSurvivors(sorted_.get(), count);
}

}  // namespace shardblast::kernels::cuda
