#include "kernels/common/cuda/sort.hpp"

#include <cub/device/device_radix_sort.cuh>

#include "kernels/common/cuda/launch.cuh"

namespace shardblast::kernels::cuda {

void sort_by_key(Sortable<std::uint64_t>& keys, Sortable<std::uint32_t>* values, std::uint32_t count,
                 DeviceArray<std::uint8_t>& scratch, const Stream& stream) {
  constexpr int kBits = 64;
  cub::DoubleBuffer<std::uint64_t> key_arrays(keys.items, keys.spare);
  if (values == nullptr) {
    run_cub(scratch, [&](void* memory, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(memory, bytes, key_arrays, count, 0, kBits, stream.get());
    });
  } else {
    cub::DoubleBuffer<std::uint32_t> value_arrays(values->items, values->spare);
    run_cub(scratch, [&](void* memory, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(memory, bytes, key_arrays, value_arrays, count, 0, kBits,
                                             stream.get());
    });
    *values = {value_arrays.Current(), value_arrays.Alternate()};
  }
  keys = {key_arrays.Current(), key_arrays.Alternate()};
}

}  // namespace shardblast::kernels::cuda
