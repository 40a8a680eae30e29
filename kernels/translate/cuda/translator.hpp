#pragma once

#include "kernels/common/cuda/device_slab.hpp"
#include "kernels/translate/contract.hpp"

namespace shardblast::kernels::cuda {

class Translator {
 public:
  void translate(const Translation& job, const DeviceSlab& bases, DeviceSlab& proteins);

 private:
  Stream stream_;
  DeviceArray<std::uint32_t> first_bases_;
};

}  // namespace shardblast::kernels::cuda
