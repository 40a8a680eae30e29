#include "protein/waves.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace shardblast {

void for_each_group(std::size_t pairs, kernels::Backend& backend,
                    const std::function<double(std::size_t)>& share_of,
                    const std::function<void(std::size_t, std::size_t, ProteinJobs&)>& align) {
  // On the host, small groups keep their letters and matrices in the cache, and the threads evenly busy.
  constexpr std::size_t kLargestOnHost = 8;
  constexpr std::size_t kGroupsPerThread = 8;
  const std::size_t threads = tbb::this_task_arena::max_concurrency();
  const std::size_t on_host =
      std::clamp<std::size_t>(pairs / (kGroupsPerThread * threads), 1, kLargestOnHost);
  std::vector<std::size_t> ends{0};
  for (std::size_t end = 0; end < pairs; ends.push_back(end)) {
    if (!backend.aligns_in_bulk()) end = std::min(end + on_host, pairs);
    for (double filled = 0; backend.aligns_in_bulk() && filled < 1 && end < pairs;) filled += share_of(end++);
  }
  tbb::parallel_for(
      std::size_t{1}, ends.size(),
      [&](std::size_t group) {
        align(ends[group - 1], ends[group] - ends[group - 1], *backend.make_protein_jobs());
      },
      tbb::simple_partitioner());
}

}  // namespace shardblast
