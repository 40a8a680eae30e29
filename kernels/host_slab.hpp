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

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(bounds_.size() - 1); }
  [[nodiscard]] Letters operator[](std::uint32_t index) const {
    return {bytes_.get() + bounds_[index], bounds_[index + 1] - bounds_[index]};
  }

 private:
  std::vector<std::uint32_t> bounds_{0};
  std::unique_ptr<std::uint8_t[]> bytes_;
  std::size_t capacity_ = 0;
};

}  // namespace shardblast::kernels
