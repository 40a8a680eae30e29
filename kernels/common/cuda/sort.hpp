#pragma once

#include <cstdint>

#include "kernels/common/cuda/runtime.hpp"

namespace shardblast::kernels::cuda {

/// An array on the device, and another as large for a sort to work in.
template <class T>
struct Sortable {
  T* items;
  T* spare;
};

/// A stable sort, which may leave the two arrays swapped. `values` may be null.
void sort_by_key(Sortable<std::uint64_t>& keys, Sortable<std::uint32_t>* values, std::uint32_t count,
                 DeviceArray<std::uint8_t>& scratch, const Stream& stream);

}  // namespace shardblast::kernels::cuda
