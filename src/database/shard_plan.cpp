#include "database/shard_plan.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

namespace shardblast {

std::vector<std::size_t> plan_shard(std::span<const Chunk> chunks, std::size_t shard, std::size_t shards) {
  std::vector<std::size_t> order(chunks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t chunk) { return chunks[chunk].letters; });

  // The largest chunk left goes to the shard with the fewest letters.
  using Load = std::pair<std::uint64_t, std::size_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (std::size_t each = 0; each < shards; ++each) loads.emplace(0, each);
  std::vector<std::size_t> own;
  for (const std::size_t chunk : order) {
    const auto [letters, lightest] = loads.top();
    loads.pop();
    loads.emplace(letters + chunks[chunk].letters, lightest);
    if (lightest == shard) own.push_back(chunk);
  }
  std::ranges::sort(own);
  return own;
}

}  // namespace shardblast
