#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/alphabet.hpp"
#include "kernels/common/cuda/runtime.hpp"

namespace shardblast::kernels::cuda {

inline constexpr unsigned kWarp = 32;
inline constexpr unsigned kAllLanes = 0xffffffff;

struct Grid {
  std::size_t blocks;
  unsigned threads;
  std::size_t shared_bytes = 0;
};

/// A thread for each of `count` items; see item_index().
inline Grid grid_for(std::size_t count) {
  constexpr unsigned kThreads = 256;
  return {divide_up<std::size_t>(count, kThreads), kThreads};
}

__device__ inline std::uint32_t item_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class Kernel>
void allow_shared_memory(Kernel kernel, std::size_t bytes) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes)),
        "reserve shared memory");
}

/// The most blocks of this shape that the GPU runs at once.
template <class Kernel>
Grid resident_grid(Kernel kernel, const Gpu& gpu, unsigned threads, std::size_t shared_bytes) {
  allow_shared_memory(kernel, shared_bytes);
  int blocks = 0;
  check(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, static_cast<int>(threads), shared_bytes),
      "size a launch");
  return {static_cast<std::size_t>(blocks) * static_cast<std::size_t>(gpu.multiprocessors), threads,
          shared_bytes};
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), Grid grid, const Stream& stream, const Arguments&... arguments) {
  kernel<<<static_cast<unsigned>(grid.blocks), grid.threads, grid.shared_bytes, stream.get()>>>(arguments...);
  check(cudaGetLastError(), "launch a kernel");
}

/// Runs a CUB algorithm, which is called once to size its scratch memory and once to work.
template <class Algorithm>
void run_cub(DeviceArray<std::uint8_t>& scratch, const Algorithm& algorithm) {
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes), "size a CUB call");
  check(algorithm(scratch.reserve(bytes + 1), bytes), "run a CUB call");
}

}  // namespace shardblast::kernels::cuda
