#include <string>

#include "kernels/common/cuda/runtime.hpp"
#include "kernels/gpu.hpp"

namespace shardblast::kernels {
namespace {

/// Built for the same GPUs as every other kernel.
__global__ void probe() {}

std::string capability_of(int device) {
  int major = 0;
  int minor = 0;
  cuda::check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), "describe the GPU");
  cuda::check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), "describe the GPU");
  return std::to_string(major) + "." + std::to_string(minor);
}

}  // namespace

void open_gpu(int device) {
  cudaFuncAttributes attributes{};
  cudaError_t status = cudaSetDevice(device);
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe);
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // or another GPU's first launch would report it
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction)
    throw Error(Fault::kEngine,
                "this build has no code for its compute capability, " + capability_of(device));
  cuda::check(status, "open it");
}

}  // namespace shardblast::kernels
