#include "kernels/backend.hpp"

#include "kernels/block_filter/cuda/forms.hpp"
#include "kernels/common/cuda/device_slab.hpp"
#include "kernels/dna/cuda/search.hpp"
#include "kernels/gpu.hpp"
#include "kernels/protein_align/cuda/desks.hpp"
#include "kernels/protein_scan/cuda/scanner.hpp"
#include "kernels/translate/cuda/translator.hpp"

#include <array>

namespace shardblast::kernels {
namespace {

using cuda::check;

cudaDeviceProp properties_of(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "describe the GPU");
  return properties;
}

cuda::Gpu describe(int device, const cudaDeviceProp& properties) {
  return {device, properties.multiProcessorCount, 10 * properties.major + properties.minor};
}

class GpuBackend final : public Backend {
 public:
  GpuBackend(const GpuSettings& settings, const cudaDeviceProp& properties)
      : name_(properties.name),
        gpu_(describe(settings.device, properties)),
        uploader_(settings.device),
        proteins_(gpu_, settings),
        desks_(gpu_, settings),
        scratch_bytes_(settings.scratch_bytes) {}

  [[nodiscard]] std::string description() const override {
    return "GPU " + std::to_string(gpu_.device) + " (" + name_ + ")";
  }

  [[nodiscard]] std::uint64_t peak_device_bytes() const override { return cuda::DeviceBytes::peak(); }

  std::unique_ptr<Slab> make_slab() override { return std::make_unique<cuda::DeviceSlab>(uploader_); }

  ScanCounts scan_proteins(const ProteinScan& scan, const Slab& slab, const PairSink& sink) override {
    check(cudaSetDevice(gpu_.device), "select the GPU");
    desks_.prepare();
    return proteins_.scan(scan, dynamic_cast<const cuda::DeviceSlab&>(slab), sink);
  }

  std::unique_ptr<ProteinJobs> make_protein_jobs() override { return desks_.make_jobs(); }
  [[nodiscard]] bool aligns_in_bulk() const override { return desks_.has_room(); }

  std::unique_ptr<DnaSearch> make_dna_search() override {
    check(cudaSetDevice(gpu_.device), "select the GPU");
    return cuda::make_dna_search(gpu_, scratch_bytes_);
  }

  void translate(const Translation& job, const Slab& bases, Slab& proteins) override {
    check(cudaSetDevice(gpu_.device), "select the GPU");
    translator_.translate(job, dynamic_cast<const cuda::DeviceSlab&>(bases),
                          dynamic_cast<cuda::DeviceSlab&>(proteins));
  }

 private:
  std::string name_;
  cuda::Gpu gpu_;
  cuda::Uploader uploader_;
  cuda::ProteinScanner proteins_;
  cuda::Desks desks_;
  std::uint64_t scratch_bytes_;
  cuda::Translator translator_;
};

}  // namespace

GpuCensus count_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return {.count = count, .why_none = count > 0 ? "" : "no GPU is visible"};
  int driver = 0;
  const bool has_driver = cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0;
  return {.count = 0, .why_none = has_driver ? cudaGetErrorString(status) : "no NVIDIA driver is installed"};
}

std::string gpu_uuid(int device) {
  const cudaUUID_t uuid = properties_of(device).uuid;
  return {std::begin(uuid.bytes), std::end(uuid.bytes)};
}

std::string gpu_pci_address(int device) {
  std::array<char, 32> address{};
  check(cudaDeviceGetPCIBusId(address.data(), address.size(), device), "find the GPU's address");
  return address.data();
}

std::uint64_t free_gpu_memory(int device) {
  check(cudaSetDevice(device), "open the GPU");
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure the GPU's memory");
  return free;
}

bool gpu_has_filter(int device, FilterForm form) {
  open_gpu(device);
  const cuda::Gpu gpu = describe(device, properties_of(device));
  if (form == FilterForm::kWgmma) return cuda::can_filter_with_warpgroups(gpu);
  return form != FilterForm::kMma || cuda::can_filter_with_warps(gpu);
}

std::unique_ptr<Backend> make_gpu_backend(const GpuSettings& settings) {
  check(cudaSetDevice(settings.device), "open the GPU");
  return std::make_unique<GpuBackend>(settings, properties_of(settings.device));
}

}  // namespace shardblast::kernels
