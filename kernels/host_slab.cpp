#include "kernels/host_slab.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace shardblast::kernels {

void HostSlab::load(const SlabSource& source) {
  constexpr std::size_t kPiece = std::size_t{1} << 20;
  bounds_ = source.bounds;
  size_ = source.bytes;
  if (size_ > capacity_) {
    words_.reset();
    words_ = std::make_unique_for_overwrite<std::uint64_t[]>(divide_up(size_, sizeof(std::uint64_t)));
    capacity_ = size_;
  }
  tbb::parallel_for(std::size_t{0}, size_, kPiece, [&](std::size_t offset) {
    source.read(offset,
                {reinterpret_cast<std::uint8_t*>(words_.get()) + offset, std::min(kPiece, size_ - offset)});
  });
}

}  // namespace shardblast::kernels
