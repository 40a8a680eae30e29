#include "kernels/dna/cuda/pairs.hpp"

#include <utility>

#include "kernels/common/cuda/launch.cuh"
#include "kernels/common/cuda/prefix_sum.hpp"
#include "kernels/common/cuda/sort.hpp"

namespace shardblast::kernels::cuda {
namespace {

__global__ void key_seeds(const Segment* seeds, std::uint32_t count, std::uint64_t* keys,
                          std::uint32_t* order) {
  const std::uint32_t at = item_index();
  if (at >= count) return;
  keys[at] = pair_key(seeds[at]);
  order[at] = at;
}

/// `starts` gets 1 where a pair starts, and one entry more.
__global__ void gather_seeds(const Segment* seeds, std::uint32_t count, const std::uint64_t* keys,
                             const std::uint32_t* order, Segment* sorted, std::uint32_t* starts) {
  const std::uint32_t at = item_index();
  if (at > count) return;
  starts[at] = at < count && (at == 0 || keys[at] != keys[at - 1]) ? 1 : 0;
  if (at < count) sorted[at] = seeds[order[at]];
}

__global__ void list_pairs(const Segment* seeds, std::uint32_t count, const std::uint32_t* pairs_before,
                           SeededPair* pairs) {
  const std::uint32_t at = item_index();
  if (at >= count || pairs_before[at + 1] == pairs_before[at]) return;
  const std::uint32_t pair = pairs_before[at];
  // Most pairs have few seeds, so the search for the last starts near.
  std::uint32_t reach = 1;
  while (reach < count - at && pairs_before[at + reach + 1] == pair + 1)
    reach = lesser(2 * reach, count - at);
  pairs[pair] = {.query = seeds[at].strand / 2,
                 .record = seeds[at].record,
                 .first_seed = at,
                 .seeds = first_not(
                     reach, [&](std::uint32_t later) { return pairs_before[at + later + 1] == pair + 1; })};
}

__global__ void find_queries(const SeededPair* pairs, std::uint32_t count, std::uint32_t queries,
                             const std::uint32_t* room, std::uint32_t* firsts, std::uint8_t* wants_bounds,
                             std::uint32_t* any) {
  const std::uint32_t query = item_index();
  if (query >= queries) return;
  firsts[query] = first_not(count, [&](std::uint32_t at) { return pairs[at].query < query; });
  const std::uint64_t beyond_room = std::uint64_t{firsts[query]} + room[query];
  wants_bounds[query] = beyond_room < count && pairs[beyond_room].query == query ? 1 : 0;
  if (wants_bounds[query] != 0) *any = 1;
}

__global__ void key_pairs(const SeededPair* pairs, std::uint32_t count, std::uint64_t* keys,
                          std::uint32_t* order) {
  const std::uint32_t at = item_index();
  if (at >= count) return;
  keys[at] = std::uint64_t{pairs[at].query} << 32 | static_cast<std::uint32_t>(kUnbounded - pairs[at].bound);
  order[at] = at;
}

__global__ void gather_pairs(const SeededPair* pairs, std::uint32_t count, const std::uint32_t* order,
                             SeededPair* sorted) {
  if (item_index() < count) sorted[item_index()] = pairs[order[item_index()]];
}

struct Taking {
  const SeededPair* pairs;
  std::uint32_t count;
  std::uint32_t* pairs_before;  ///< both have one entry more
  std::uint32_t* seeds_before;
};

__global__ void mark_taken(Taking taking, const std::uint32_t* query_firsts, std::uint32_t begin,
                           std::uint32_t end, const std::int32_t* least_bounds) {
  const std::uint32_t at = item_index();
  if (at > taking.count) return;
  std::uint32_t seeds = 0;
  if (at < taking.count) {
    const SeededPair& pair = taking.pairs[at];
    const std::uint32_t place = at - query_firsts[pair.query];
    if (place >= begin && place < end && pair.bound >= least_bounds[pair.query]) seeds = pair.seeds;
  }
  taking.pairs_before[at] = seeds > 0 ? 1 : 0;
  taking.seeds_before[at] = seeds;
}

__global__ void copy_pairs(Taking taking, SeededPair* taken) {
  const std::uint32_t at = item_index();
  if (at >= taking.count || taking.pairs_before[at + 1] == taking.pairs_before[at]) return;
  SeededPair pair = taking.pairs[at];
  pair.first_seed = taking.seeds_before[at];
  taken[taking.pairs_before[at]] = pair;
}

__global__ void copy_seeds(Taking taking, const Segment* seeds, std::uint32_t count, Segment* taken) {
  const std::uint32_t at = item_index();
  if (at >= count) return;
  const std::uint32_t pair =
      first_not(taking.count, [&](std::uint32_t each) { return taking.seeds_before[each + 1] <= at; });
  taken[at] = seeds[taking.pairs[pair].first_seed + (at - taking.seeds_before[pair])];
}

}  // namespace

BoundJob PairList::group(const Segment* seeds, std::uint32_t count, std::uint64_t most_seeds,
                         std::span<const std::uint32_t> room) {
  count_ = 0;
  wants_bounds_ = false;
  if (count == 0) return {};
  const std::size_t size = room_for(count + 1, most_seeds + 1);
  Sortable<std::uint64_t> keys{keys_[0].reserve(size), keys_[1].reserve(size)};
  Sortable<std::uint32_t> order{order_[0].reserve(size), order_[1].reserve(size)};
  launch(key_seeds, grid_for(count), stream_, seeds, count, keys.items, order.items);
  sort_by_key(keys, &order, count, scratch_, stream_);
  launch(gather_seeds, grid_for(count + 1), stream_, seeds, count, keys.items, order.items,
         seeds_.reserve(size), sums_[0].reserve(size));
  sum_prefixes(sums_[0].get(), count + 1, scratch_, stream_);
  count_ = sums_[0].at(count, stream_);

  const std::size_t pairs = room_for(count_ + 1, most_seeds + 1);
  sums_[1].reserve(pairs);
  pairs_[1].reserve(pairs);
  launch(list_pairs, grid_for(count), stream_, seeds_.get(), count, sums_[0].get(), pairs_[0].reserve(pairs));
  const auto queries = static_cast<std::uint32_t>(room.size());
  launch(find_queries, grid_for(queries), stream_, pairs_[0].get(), count_, queries,
         room_.upload(room, stream_), query_firsts_.reserve(queries), bounded_queries_.reserve(queries),
         any_bounded_.zeroed(1, stream_));
  wants_bounds_ = any_bounded_.at(0, stream_) != 0;
  return {pairs_[0].get(), count_, seeds_.get(), flags_.reserve(size), bounded_queries_.get()};
}

void PairList::sort_by_bound() {
  Sortable<std::uint64_t> keys{keys_[0].get(), keys_[1].get()};
  Sortable<std::uint32_t> order{order_[0].get(), order_[1].get()};
  launch(key_pairs, grid_for(count_), stream_, pairs_[0].get(), count_, keys.items, order.items);
  sort_by_key(keys, &order, count_, scratch_, stream_);
  launch(gather_pairs, grid_for(count_), stream_, pairs_[0].get(), count_, order.items, pairs_[1].get());
  std::swap(pairs_[0], pairs_[1]);
}

SeededPairs PairList::take(std::uint32_t begin, std::uint32_t end, std::span<const std::int32_t> least_bound,
                           Segment* spare) {
  SeededPairs taken;
  if (count_ == 0) return taken;
  const Taking taking{pairs_[0].get(), count_, sums_[0].get(), sums_[1].get()};
  launch(mark_taken, grid_for(count_ + 1), stream_, taking, query_firsts_.get(), begin, end,
         least_bounds_.upload(least_bound, stream_));
  for (const auto& sums : sums_) sum_prefixes(sums.get(), count_ + 1, scratch_, stream_);
  taken.pairs.resize(sums_[0].at(count_, stream_));
  if (taken.pairs.empty()) return taken;
  const std::uint32_t seeds = sums_[1].at(count_, stream_);
  launch(copy_pairs, grid_for(count_), stream_, taking, pairs_[1].get());
  launch(copy_seeds, grid_for(seeds), stream_, taking, seeds_.get(), seeds, spare);
  taken.seeds.resize(seeds);
  pairs_[1].download(taken.pairs, stream_);
  download(std::span(taken.seeds), spare, stream_);
  return taken;
}

}  // namespace shardblast::kernels::cuda
