#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/backend.hpp"

namespace shardblast::kernels {

/// The slab of the reference and CPU back ends.
class HostSlab final : public Slab {
 public:
  void load(const SlabSource& source) override;
  void read(std::size_t first, std::span<std::uint8_t> into) const override;
  /// Makes room for new content, which the caller writes.
  std::uint8_t* reshape(std::span<const std::uint32_t> bounds, std::size_t bytes);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(bounds_.size() - 1); }
  [[nodiscard]] Letters operator[](std::uint32_t index) const {
    return bytes().subspan(bounds_[index], bounds_[index + 1] - bounds_[index]);
  }
  [[nodiscard]] Letters bytes() const { return {reinterpret_cast<const Letter*>(words_.get()), size_}; }
  [[nodiscard]] const std::uint64_t* words() const { return words_.get(); }
  [[nodiscard]] std::span<const std::uint32_t> bounds() const { return bounds_; }

 private:
  std::vector<std::uint32_t> bounds_{0};
  std::unique_ptr<std::uint64_t[]> words_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace shardblast::kernels
