#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/common/cuda/runtime.hpp"

namespace shardblast::kernels::cuda {

/// Copies to the GPU through a few small pinned buffers: pinning a whole slab costs more than copying it.
class Uploader {
 public:
  explicit Uploader(int device);
  void upload(const SlabSource& source, DeviceArray<std::uint8_t>& bytes, DeviceArray<std::uint32_t>& bounds);
  [[nodiscard]] int device() const { return device_; }

 private:
  int device_;
  std::mutex busy_;
  std::vector<Stream> streams_;
  std::unique_ptr<std::uint8_t, Releaser<cudaFreeHost>> pinned_;
};

class DeviceSlab final : public Slab {
 public:
  explicit DeviceSlab(Uploader& uploader) : uploader_(&uploader) {}
  void load(const SlabSource& source) override;
  void read(std::size_t first, std::span<std::uint8_t> into) const override;
  /// Makes room for proteins, which the caller writes on the same stream.
  std::uint8_t* reshape(std::span<const std::uint32_t> bounds, const Stream& stream);

  [[nodiscard]] const std::uint8_t* bytes() const { return bytes_.get(); }
  [[nodiscard]] std::size_t byte_count() const { return byte_count_; }
  [[nodiscard]] const std::uint32_t* bounds() const { return bounds_.get(); }
  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] std::uint32_t longest() const { return longest_; }
  /// Differs for each content that any slab has held, and is never 0.
  [[nodiscard]] std::uint64_t content() const { return content_; }

 private:
  void measure(std::span<const std::uint32_t> bounds, std::size_t bytes);

  Uploader* uploader_;
  DeviceArray<std::uint8_t> bytes_;
  DeviceArray<std::uint32_t> bounds_;
  std::size_t byte_count_ = 0;
  std::uint32_t size_ = 0;
  std::uint32_t longest_ = 0;
  std::uint64_t content_ = 0;
};

}  // namespace shardblast::kernels::cuda
