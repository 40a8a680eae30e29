#pragma once

#include "kernels/cuda/device_slab.hpp"
#include "kernels/translation.hpp"

namespace shardblast::kernels::cuda {

class Translator {
 public:
  void translate(const Translation& job, const DeviceSlab& bases, DeviceSlab& proteins);

 private:
  Stream stream_;
  DeviceArray<std::uint32_t> first_bases_;
};

}  // namespace shardblast::kernels::cuda
