#include "kernels/common/cuda/prefix_sum.hpp"

#include <cub/device/device_scan.cuh>

#include "kernels/common/cuda/launch.cuh"

namespace shardblast::kernels::cuda {

void sum_prefixes(std::uint32_t* values, std::uint32_t count, DeviceArray<std::uint8_t>& scratch,
                  const Stream& stream) {
  run_cub(scratch, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(memory, bytes, values, values, static_cast<int>(count),
                                         stream.get());
  });
}

}  // namespace shardblast::kernels::cuda
