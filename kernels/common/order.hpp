// What <algorithm> offers to the host alone.
#pragma once

#include <cstdint>

#include "kernels/alphabet.hpp"

namespace shardblast::kernels {

template <class T>
SHARDBLAST_HOST_DEVICE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}
template <class T>
SHARDBLAST_HOST_DEVICE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}
template <class T>
SHARDBLAST_HOST_DEVICE constexpr T clamped(T value, T lowest, T highest) {
  return lesser(greater(value, lowest), highest);
}

/// The first of `count` indices for which `is_before` is false.
template <class Predicate>
SHARDBLAST_HOST_DEVICE std::uint32_t first_not(std::uint32_t count, const Predicate& is_before) {
  std::uint32_t low = 0;
  while (low < count) {
    const std::uint32_t middle = low + (count - low) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

}  // namespace shardblast::kernels
