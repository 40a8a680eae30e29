#include "kernels/common/host_slab.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace shardblast::kernels {

void HostSlab::read(std::size_t first, std::span<std::uint8_t> into) const {
  std::ranges::copy(bytes().subspan(first, into.size()), into.begin());
}

std::uint8_t* HostSlab::reshape(std::span<const std::uint32_t> bounds, std::size_t bytes) {
  bounds_.assign(bounds.begin(), bounds.end());
  size_ = bytes;
  if (size_ > capacity_) {
    words_.reset();
    words_ = std::make_unique_for_overwrite<std::uint64_t[]>(divide_up(size_, sizeof(std::uint64_t)));
    capacity_ = size_;
  }
  return reinterpret_cast<std::uint8_t*>(words_.get());
}

void HostSlab::load(const SlabSource& source) {
  constexpr std::size_t kPiece = std::size_t{1} << 20;
  std::uint8_t* target = reshape(source.bounds, source.bytes);
  tbb::parallel_for(std::size_t{0}, size_, kPiece, [&](std::size_t offset) {
    source.read(offset, {target + offset, std::min(kPiece, size_ - offset)});
  });
}

}  // namespace shardblast::kernels
