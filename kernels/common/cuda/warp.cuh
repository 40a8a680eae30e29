// Steps that the lanes of a warp take together.
#pragma once

#include <cooperative_groups.h>

#include "kernels/common/cuda/launch.cuh"

namespace shardblast::kernels::cuda {

__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % kWarp); }

__device__ inline unsigned ballot(bool vote) { return __ballot_sync(kAllLanes, static_cast<int>(vote)); }
/// Of a ballot that is not empty.
__device__ inline int lowest_lane(unsigned votes) { return __ffs(static_cast<int>(votes)) - 1; }
__device__ inline int highest_lane(unsigned votes) { return 31 - __clz(static_cast<int>(votes)); }

template <class T>
__device__ T from_lane(T value, int lane) {
  return __shfl_sync(kAllLanes, value, lane);
}

__device__ inline int warp_max(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(kAllLanes, value);
#else
  for (int distance = kWarp / 2; distance > 0; distance /= 2)
    value = max(value, __shfl_xor_sync(kAllLanes, value, distance));
  return value;
#endif
}
__device__ inline int warp_min(int value) { return ~warp_max(~value); }

/// Lane i gets the values of lanes 0 to i, combined.
template <class T, class Combine>
__device__ T scan_lanes(T value, const Combine& combine) {
  for (unsigned distance = 1; distance < kWarp; distance *= 2) {
    const T earlier = __shfl_up_sync(kAllLanes, value, distance);
    if (threadIdx.x % kWarp >= distance) value = combine(earlier, value);
  }
  return value;
}

/// Jobs differ much in size, so each warp takes the next that is left.
template <class Visit>
__device__ void for_each_job(unsigned long long* next, std::uint32_t count, const Visit& visit) {
  while (true) {
    const unsigned long long job = from_lane(lane_index() == 0 ? atomicAdd(next, 1) : 0, 0);
    if (job >= count) return;
    visit(static_cast<std::uint32_t>(job));
  }
}

/// One atomic addition for all the threads that come here together. The count goes on past the capacity.
template <class T>
__device__ void append(T* list, std::uint64_t capacity, unsigned long long* count, const T& value) {
  const auto together = cooperative_groups::coalesced_threads();
  const unsigned long long first = together.thread_rank() == 0 ? atomicAdd(count, together.size()) : 0;
  const unsigned long long at = together.shfl(first, 0) + together.thread_rank();
  if (at < capacity) list[at] = value;
}

}  // namespace shardblast::kernels::cuda
