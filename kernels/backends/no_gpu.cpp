// Stands in for cuda/ in a build without nvcc.
#include "kernels/gpu.hpp"
#include "shardblast/error.hpp"

namespace shardblast::kernels {
namespace {
constexpr const char* kReason = "this build has no CUDA support";
}  // namespace

GpuCensus count_gpus() { return {.count = 0, .why_none = kReason}; }

std::string gpu_uuid(int /*device*/) { throw Error(Fault::kEngine, kReason); }

std::string gpu_pci_address(int /*device*/) { throw Error(Fault::kEngine, kReason); }

void open_gpu(int /*device*/) { throw Error(Fault::kEngine, kReason); }

std::uint64_t free_gpu_memory(int /*device*/) { throw Error(Fault::kEngine, kReason); }

bool gpu_has_filter(int /*device*/, FilterForm /*form*/) { return false; }

std::unique_ptr<Backend> make_gpu_backend(const GpuSettings& /*settings*/) {
  throw Error(Fault::kEngine, kReason);
}

}  // namespace shardblast::kernels
