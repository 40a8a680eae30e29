// What the filter's kernels share.
#pragma once

#include "kernels/block_filter/cuda/forms.hpp"
#include "kernels/common/cuda/launch.cuh"

namespace shardblast::kernels::cuda {

__device__ __forceinline__ unsigned fold_letter(Letter letter) {
  static constexpr FoldedLetters kOnDevice = kFoldedLetters;
  return reinterpret_cast<const std::uint8_t*>(&kOnDevice)[letter];  // its members are for the host
}

/// Calls `work(panel index)` with the whole thread block, for each panel that still has some of its `units`
/// unclaimed, and copies it to `shared` first. Blocks start spread over the panels and help each other at the
/// end.
template <class P, class Work>
__device__ __forceinline__ void for_each_open_panel(const FilterJob<P>& job, std::uint32_t units, P& shared,
                                                    const Work& work) {
  const auto first = static_cast<std::uint32_t>(std::uint64_t{blockIdx.x} * job.panel_count / gridDim.x);
  for (std::uint32_t visited = 0; visited < job.panel_count; ++visited) {
    const std::uint32_t panel = (first + visited) % job.panel_count;
    // Also the barrier that lets the block overwrite its panel and profile.
    if (__syncthreads_or(static_cast<int>(threadIdx.x == 0 && __ldcg(&job.claimed[panel]) < units)) == 0)
      continue;
    for (unsigned word = threadIdx.x; word < sizeof(P) / 4; word += blockDim.x) {
      reinterpret_cast<std::uint32_t*>(&shared)[word] =
          reinterpret_cast<const std::uint32_t*>(&job.panels[panel])[word];
    }
    __syncthreads();
    work(panel);
  }
}

struct NumberedRow : SubjectRow {
  std::uint32_t number;
};

/// A stripe that scores less needs no verdict.
template <class P>
__device__ __forceinline__ int least_of_interest(const P& panel, std::uint32_t segment,
                                                 const SubjectRow& row) {
  return filter_threshold(panel.query_term[segment], row.term) - panel.band_lead[segment];
}

/// `score` is the highest of some cells of a stripe of panel number `index`.
template <class P>
__device__ __forceinline__ void judge_stripe(const FilterJob<P>& job, const P& panel, std::uint32_t index,
                                             std::uint32_t stripe, const NumberedRow& row, int score) {
  const std::uint32_t segment = stripe * kStripe / P::kSegmentColumns;
  if (score < least_of_interest(panel, segment, row) || segment >= panel.segments || row.length == 0) return;
  if (score >= filter_threshold(panel.query_term[segment], row.term)) {
    job.survivors.set(panel.query[segment], row.place);
  } else {
    job.marks.set(index * P::kStripes + stripe, row.number);
  }
}

/// Launches as many blocks as run at once and have room for their carries, which the kernel gets last.
template <class Job, class Carry>
void launch_with_carries(void (*kernel)(Job, InterleavedRows, Carry*), Grid grid,
                         std::size_t carries_per_block, const Job& job, InterleavedRows rows, CarryRoom room,
                         const Stream& stream) {
  grid.blocks = std::min(room.size() / (carries_per_block * sizeof(Carry)), grid.blocks);
  launch(kernel, grid, stream, job, rows, reinterpret_cast<Carry*>(room.data()));
}

}  // namespace shardblast::kernels::cuda
