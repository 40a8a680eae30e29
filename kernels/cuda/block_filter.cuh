// What the filter's kernels share.
#pragma once

#include "kernels/cuda/block_filter.hpp"
#include "kernels/cuda/launch.cuh"

namespace shardblast::kernels::cuda {

/// Calls `work(panel index)` with the whole thread block, for each panel that still has some of its `units`
/// unclaimed. Blocks start spread over the panels and help each other at the end.
template <class Work>
__device__ __forceinline__ void for_each_open_panel(const FilterJob& job, std::uint32_t units,
                                                    const Work& work) {
  const auto first = static_cast<std::uint32_t>(std::uint64_t{blockIdx.x} * job.panel_count / gridDim.x);
  for (std::uint32_t visited = 0; visited < job.panel_count; ++visited) {
    const std::uint32_t panel = (first + visited) % job.panel_count;
    // Also the barrier that lets the block overwrite its profile.
    if (__syncthreads_or(static_cast<int>(threadIdx.x == 0 && __ldcg(&job.claimed[panel]) < units)) != 0) {
      work(panel);
    }
  }
}

__device__ __forceinline__ void keep_if_passing(const FilterJob& job, const Panel& panel,
                                                std::uint32_t segment, const SubjectRow& row, int score) {
  if (score >= filter_threshold(panel.query_term[segment], row.term) && segment < panel.segments &&
      row.length > 0) {
    atomicOr(&job.survivors
                  .words[std::size_t{panel.query[segment]} * job.survivors.words_per_query + row.place / 32],
             1U << row.place % 32);
  }
}

/// Copies a panel to shared memory; the caller's barrier completes it.
__device__ __forceinline__ void copy_panel(const Panel& from, Panel& to) {
  for (unsigned word = threadIdx.x; word < sizeof(Panel) / 4; word += blockDim.x) {
    reinterpret_cast<std::uint32_t*>(&to)[word] = reinterpret_cast<const std::uint32_t*>(&from)[word];
  }
}

}  // namespace shardblast::kernels::cuda
