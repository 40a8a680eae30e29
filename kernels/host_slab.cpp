#include "kernels/host_slab.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace shardblast::kernels {

void HostSlab::load(const SlabSource& source) {
  constexpr std::size_t kPiece = std::size_t{1} << 20;
  bounds_ = source.bounds;
  const std::size_t size = bounds_.back();
  if (size > capacity_) {
    bytes_.reset();
    bytes_ = std::make_unique_for_overwrite<std::uint8_t[]>(size);
    capacity_ = size;
  }
  tbb::parallel_for(std::size_t{0}, size, kPiece, [&](std::size_t offset) {
    source.read(offset, {bytes_.get() + offset, std::min(kPiece, size - offset)});
  });
}

}  // namespace shardblast::kernels
