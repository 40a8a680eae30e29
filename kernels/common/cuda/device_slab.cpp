#include "kernels/common/cuda/device_slab.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>

namespace shardblast::kernels::cuda {
namespace {
constexpr std::size_t kPieceBytes = std::size_t{1} << 20;
constexpr std::size_t kMostReaders = 16;

/// Kernels may read the whole word in which a letter lies.
std::size_t in_whole_words(std::size_t bytes) { return round_up(bytes, sizeof(std::uint32_t)); }
}  // namespace

Uploader::Uploader(int device)
    : device_(device),
      streams_(std::min<std::size_t>(kMostReaders, tbb::this_task_arena::max_concurrency())) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, streams_.size() * 2 * kPieceBytes, cudaHostAllocDefault), "pin host memory");
  pinned_.reset(static_cast<std::uint8_t*>(memory));
}

void Uploader::upload(const SlabSource& source, DeviceArray<std::uint8_t>& bytes,
                      DeviceArray<std::uint32_t>& bounds) {
  const std::scoped_lock lock(busy_);
  check(cudaSetDevice(device_), "select the GPU");
  const std::size_t size = source.bytes;
  std::uint8_t* target = bytes.reserve(in_whole_words(size));

  std::atomic<std::size_t> next = 0;
  tbb::parallel_for(std::size_t{0}, streams_.size(), [&](std::size_t reader) {
    check(cudaSetDevice(device_), "select the GPU");
    cudaStream_t stream = streams_[reader].get();
    if (reader == 0) bounds.upload(source.bounds, streams_.front());
    // One piece is read while the one before it is copied.
    for (std::size_t offset = 0, turn = 0; (offset = next.fetch_add(kPieceBytes)) < size; turn ^= 1) {
      const std::span piece(pinned_.get() + (2 * reader + turn) * kPieceBytes,
                            std::min(kPieceBytes, size - offset));
      source.read(offset, piece);
      check(cudaStreamSynchronize(stream), "copy to the GPU");
      check(cudaMemcpyAsync(target + offset, piece.data(), piece.size(), cudaMemcpyHostToDevice, stream),
            "copy to the GPU");
    }
    check(cudaStreamSynchronize(stream), "copy to the GPU");
  });
}

void DeviceSlab::load(const SlabSource& source) {
  tbb::parallel_invoke([&] { measure(source.bounds, source.bytes); },
                       [&] { uploader_->upload(source, bytes_, bounds_); });
}

void DeviceSlab::read(std::size_t first, std::span<std::uint8_t> into) const {
  check(cudaSetDevice(uploader_->device()), "select the GPU");
  check(cudaMemcpy(into.data(), bytes() + first, into.size(), cudaMemcpyDeviceToHost), "copy from the GPU");
}

std::uint8_t* DeviceSlab::reshape(std::span<const std::uint32_t> bounds, const Stream& stream) {
  bounds_.upload(bounds, stream);
  measure(bounds, bounds.back());
  return bytes_.reserve(in_whole_words(bounds.back()));
}

void DeviceSlab::measure(std::span<const std::uint32_t> bounds, std::size_t bytes) {
  static std::atomic<std::uint64_t> contents = 0;
  content_ = ++contents;
  byte_count_ = bytes;
  size_ = static_cast<std::uint32_t>(bounds.size() - 1);
  std::uint32_t longest = 0;
  for (std::size_t index = 0; index < size_; ++index) {
    longest = std::max(longest, bounds[index + 1] - bounds[index]);
  }
  longest_ = longest;
}

}  // namespace shardblast::kernels::cuda
