#include "protein/waves.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace shardblast {

void for_each_group(std::size_t pairs, kernels::Backend& backend, std::size_t largest,
                    const std::function<void(std::size_t, std::size_t, ProteinJobs&)>& align) {
  // On the host, small groups keep their letters and matrices in the cache, and the threads evenly busy.
  constexpr std::size_t kLargestOnHost = 8;
  constexpr std::size_t kGroupsPerThread = 8;
  const std::size_t threads = tbb::this_task_arena::max_concurrency();
  const std::size_t size =
      backend.aligns_in_bulk()
          ? largest
          : std::clamp<std::size_t>(pairs / (kGroupsPerThread * threads), 1, kLargestOnHost);
  tbb::parallel_for(
      std::size_t{0}, pairs, size,
      [&](std::size_t first) { align(first, std::min(size, pairs - first), *backend.make_protein_jobs()); },
      tbb::simple_partitioner());
}

}  // namespace shardblast
