#pragma once

#include <cstdint>

#include "kernels/common/cuda/runtime.hpp"

namespace shardblast::kernels::cuda {

/// Replaces each of `count` values by the sum of those before it.
void sum_prefixes(std::uint32_t* values, std::uint32_t count, DeviceArray<std::uint8_t>& scratch,
                  const Stream& stream);

}  // namespace shardblast::kernels::cuda
