#pragma once

#include <algorithm>
#include <cstdint>

namespace shardblast::kernels {

/// Covers `begin` to `end` with stretches for which `attempt(begin, end)` returns true. One that returns
/// false, because repeats have flooded a buffer, is tried again shorter; a stretch of one position must
/// succeed.
template <class Attempt>
void cover_in_stretches(std::uint32_t begin, std::uint32_t end, const Attempt& attempt) {
  for (std::uint64_t size = end - begin; begin < end;) {
    size = std::min<std::uint64_t>(size, end - begin);
    if (attempt(begin, static_cast<std::uint32_t>(begin + size))) {
      begin += static_cast<std::uint32_t>(size);
      size += size / 2 + 1;
    } else {
      size = std::max<std::uint64_t>(1, size / 4);
    }
  }
}

}  // namespace shardblast::kernels
