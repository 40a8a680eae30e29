// A thread block copies a tile of the subject to shared memory and looks up its words. Few look-ups hit, and
// buckets differ in size, so each warp gathers its hits in a queue in shared memory and tests them 32 at a
// time. Those that pass are sorted by diagonal, and a thread walks each diagonal.
#include "kernels/dna_words/cuda/finder.hpp"

#include "kernels/common/cuda/prefix_sum.hpp"
#include "kernels/common/cuda/sort.hpp"
#include "kernels/common/cuda/warp.cuh"
#include "kernels/common/stopwatch.hpp"
#include "kernels/dna_words/chance_seeds.hpp"
#include "kernels/dna_words/diagonal.hpp"

namespace shardblast::kernels::cuda {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kChanceThreads = 128;
constexpr unsigned kTileBases = 1 << 15;
constexpr unsigned kTileWords = (kTileBases + 2 * kHaloBases) / kWordBases;

struct WordTable {
  std::uint32_t* bitmap;
  std::uint32_t* firsts;
  std::uint32_t* positions;
};

/// A count goes on past its list's capacity, so the host sees a flood.
template <class T>
struct List {
  T* items;
  std::uint64_t capacity;
  unsigned long long* count;

  __device__ void add(const T& item) const { append(items, capacity, count, item); }
};

struct LookupJob {
  WordLookup lookup;
  WordTable table;
  DnaSequences sequences;
  std::uint32_t slab_words;
  Region region;
  List<std::uint64_t> keys;

  __device__ void keep(WordHit hit) const {
    if (lookup.lies_in(region, hit)) keys.add(hit.key());
  }
};

/// Counts bucket b in firsts[b + 1]. After the prefix sum that is its start, and after filling it is its end.
template <bool Fills>
__global__ void table_kernel(const __grid_constant__ WordLookup lookup, WordTable table) {
  const std::uint32_t position = item_index() * lookup.shape.query_stride;
  std::uint32_t bit = 0;
  if (item_index() >= lookup.shape.entries || !lookup.has_key(position, bit)) return;
  const std::uint32_t at = atomicAdd(&table.firsts[lookup.shape.bucket_of(bit) + 1], 1);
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

__device__ Bucket look_up(const LookupJob& job, std::uint64_t bases) {
  const std::uint32_t bit = job.lookup.shape.bit_of(bases);
  if ((__ldg(&job.table.bitmap[bit / 32]) >> bit % 32 & 1) == 0) return {};
  const std::uint32_t* firsts = job.table.firsts + job.lookup.shape.bucket_of(bit);
  return {__ldg(firsts), __ldg(firsts + 1)};
}

/// Looks up the samples `first` to `last`, which lie in the tile.
__device__ void scan_tile(const LookupJob& job, PackedBases tile, std::uint32_t first, std::uint32_t last,
                          WordHit* queue) {
  const unsigned lane = threadIdx.x % kWarp;
  const std::uint32_t stride = job.lookup.shape.subject_stride;
  unsigned queued = 0;
  // Until it is tested, a hit holds its place in the table: that load then runs with all lanes busy.
  const auto test = [&](WordHit hit) {
    hit.query = __ldg(&job.table.positions[hit.query]);
    if (job.lookup.accept_sampled(tile, hit)) job.keep(hit);
  };
  for (std::uint32_t round = first + (threadIdx.x - lane) * stride; round < last;
       round += kThreads * stride) {
    const std::uint32_t sample = round + lane * stride;
    Bucket bucket = sample < last ? look_up(job, tile.at(sample)) : Bucket{};
    while (const unsigned adding = ballot(bucket.next < bucket.end)) {
      if (bucket.next < bucket.end)
        queue[queued + __popc(adding & ((1U << lane) - 1))] = {bucket.next++, sample};
      queued += __popc(adding);
      if (queued < kWarp) continue;
      queued -= kWarp;
      __syncwarp();
      const WordHit hit = queue[queued + lane];
      __syncwarp();
      test(hit);
    }
  }
  __syncwarp();
  if (lane < queued) test(queue[lane]);
}

__global__ void __launch_bounds__(kThreads)
    sample_kernel(const __grid_constant__ LookupJob job, std::uint32_t tile_bases) {
  __shared__ std::uint64_t words[kTileWords];
  __shared__ WordHit queues[kThreads / kWarp][2 * kWarp];
  const std::uint32_t stride = job.lookup.shape.subject_stride;
  const std::uint32_t begin = job.region.subject_begin;
  const std::uint32_t last = job.region.subject_end + job.lookup.shape.period() - 1;
  const std::uint32_t tile_words = (tile_bases + 2 * kHaloBases) / kWordBases;
  for (std::uint32_t start = begin / kWordBases * kWordBases + blockIdx.x * tile_bases; start < last;
       start += gridDim.x * tile_bases) {
    // Also the barrier before the tile is overwritten.
    if (__syncthreads_or(static_cast<int>(threadIdx.x == 0 && __ldcg(job.keys.count) > job.keys.capacity)) !=
        0)
      return;
    const std::uint32_t first_word = (start - kHaloBases) / kWordBases;
    for (unsigned at = threadIdx.x; at < tile_words && first_word + at < job.slab_words; at += kThreads)
      words[at] = job.sequences.subjects.packed.words[first_word + at];
    __syncthreads();
    scan_tile(job, {words, start - kHaloBases}, begin + round_up(max(start, begin) - begin, stride),
              min(start + tile_bases, last), queues[threadIdx.x / kWarp]);
  }
}

/// A thread for each record's start, and then for each mask's end.
__global__ void start_kernel(const __grid_constant__ LookupJob job) {
  const DnaSequences& sequences = job.sequences;
  const std::uint32_t item = item_index();
  if (item >= sequences.records + sequences.subject_masks.count) return;
  const bool is_record = item < sequences.records;
  const std::uint32_t start =
      is_record ? sequences.bounds[item] : sequences.subject_masks.runs[item - sequences.records].end;
  if (start < job.region.subject_begin || start >= job.region.subject_end ||
      (is_record && sequences.bounds[item + 1] == start))
    return;
  const PackedBases subject = sequences.subjects.packed;
  for (std::uint32_t offset = 0; offset < job.lookup.shape.query_stride; ++offset) {
    for (Bucket bucket = look_up(job, subject.at(start + offset)); bucket.next < bucket.end; ++bucket.next) {
      const WordHit hit{job.table.positions[bucket.next] - offset, start};
      if (job.lookup.accept_at_start(subject, hit)) job.keep(hit);
    }
  }
}

__global__ void __launch_bounds__(kThreads)
    diagonal_kernel(const __grid_constant__ DnaRules rules, const __grid_constant__ DnaSequences sequences,
                    const __grid_constant__ WordLookup lookup, const std::uint64_t* keys, std::uint32_t count,
                    List<Segment> seeds) {
  if (item_index() < count)
    find_seeds_from(rules, sequences, lookup, keys, count, item_index(),
                    [&](const Segment& seed) { seeds.add(seed); });
}

__global__ void __launch_bounds__(kChanceThreads)
    chance_kernel(const __grid_constant__ DnaRules rules, const __grid_constant__ DnaSequences sequences,
                  const Segment* seeds, std::uint32_t count, List<Segment> kept) {
  __shared__ ChanceCell cells[kChanceColumns][kChanceThreads];
  if (item_index() >= count) return;
  const Segment seed = seeds[item_index()];
  if (may_reach_cutoff<kChanceThreads>(rules, sequences, seed, &cells[0][threadIdx.x])) kept.add(seed);
}

}  // namespace

void SeedFinder::set_queries(const DnaRules& rules, const PackedQueries& queries, const QueryStrand* strands,
                             std::uint64_t subject_bases) {
  rules_ = rules;
  lookups_ = make_lookups(rules, queries, subject_bases);
  words_.upload(queries.words, stream_);
  strand_of_word_.upload(queries.strand_of_word, stream_);
  for (std::size_t at = 0; at < lookups_.size(); ++at) {
    WordLookup& lookup = lookups_[at];
    lookup.words = words_.get();
    lookup.strand_of_word = strand_of_word_.get();
    lookup.strands = strands;
    const WordTableShape& shape = lookup.shape;
    const WordTable table{tables_[at].bitmap.zeroed(shape.bitmap_words(), stream_),
                          tables_[at].firsts.zeroed(shape.buckets() + 1, stream_),
                          tables_[at].positions.reserve(shape.entries)};
    launch(table_kernel<false>, grid_for(shape.entries), stream_, lookup, table);
    sum_prefixes(table.firsts, static_cast<std::uint32_t>(shape.buckets() + 1), scratch_, stream_);
    launch(table_kernel<true>, grid_for(shape.entries), stream_, lookup, table);
  }
}

std::optional<DeviceSeeds> SeedFinder::find(const DnaSequences& sequences, std::uint32_t slab_words,
                                            const Region& region, std::uint64_t most_words) {
  Stopwatch watch;
  unsigned long long* counts = counts_.zeroed(3, stream_);
  const List<std::uint64_t> keys{keys_[0].reserve(most_words), most_words, counts};
  // A short region is spread over all the multiprocessors too.
  const Grid grid = resident_grid(sample_kernel, gpu_, kThreads, 0);
  const auto share = static_cast<std::uint32_t>((region.subject_end - region.subject_begin) / grid.blocks);
  const std::uint32_t tile_bases = std::clamp(round_up(share, kWordBases), 1024U, kTileBases);
  for (std::size_t at = 0; at < lookups_.size(); ++at) {
    const Table& table = tables_[at];
    const LookupJob job{lookups_[at], {table.bitmap.get(), table.firsts.get(), table.positions.get()},
                        sequences,    slab_words,
                        region,       keys};
    launch(sample_kernel, grid, stream_, job, tile_bases);
    launch(start_kernel, grid_for(sequences.records + sequences.subject_masks.count), stream_, job);
  }
  const std::uint64_t words = counts_.at(0, stream_);
  if (words > most_words) return std::nullopt;
  DeviceSeeds found{.counts = {.filter_seconds = watch.lap(), .survivors = words}};
  if (words == 0) return found;

  Sortable<std::uint64_t> sorted{keys.items, keys_[1].reserve(room_for(words, most_words))};
  sort_by_key(sorted, nullptr, static_cast<std::uint32_t>(words), scratch_, stream_);
  // With discontiguous words or a two-hit window, one that was found may lead to several seeds.
  for (std::uint64_t room = words;; room = found.count) {
    const List<Segment> seeds{seeds_[0].reserve(room_for(room, most_words)), room,
                              counts_.zeroed(3, stream_)};
    launch(diagonal_kernel, grid_for(words), stream_, rules_, sequences, lookups_.front(), sorted.items,
           static_cast<std::uint32_t>(words), seeds);
    found.seeds = seeds.items;
    found.count = static_cast<std::uint32_t>(counts_.at(0, stream_));
    if (found.count <= room) break;
  }
  if (rules_.gaps == Gaps::kAffine && found.count > 0) {
    const List<Segment> kept{seeds_[1].reserve(room_for(found.count, most_words)), found.count, counts + 1};
    launch(chance_kernel, {divide_up(found.count, kChanceThreads), kChanceThreads}, stream_, rules_,
           sequences, found.seeds, found.count, kept);
    found.seeds = kept.items;
    found.count = static_cast<std::uint32_t>(counts_.at(1, stream_));
  }
  found.counts.score_seconds = watch.lap();
  return found;
}

}  // namespace shardblast::kernels::cuda
