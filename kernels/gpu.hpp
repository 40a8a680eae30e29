// Finding and opening GPUs. A build without CUDA finds none.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "kernels/backend.hpp"

namespace shardblast::kernels {

struct GpuCensus {
  int count = 0;
  std::string why_none;
};

GpuCensus count_gpus();

/// The same for every process that sees this GPU, whatever its index there.
std::string gpu_uuid(int device);
std::string gpu_pci_address(int device);
/// Makes its context. Fails if it is busy, or if this build cannot run on it.
void open_gpu(int device);
std::uint64_t free_gpu_memory(int device);

enum class FilterForm { kAuto, kWgmma, kShared, kMma };
enum class ScoreForm { kAuto, kDpx, kInt32, kHalf2 };

/// Whether both the GPU and this build have that form.
bool gpu_has_filter(int device, FilterForm form);

struct GpuSettings {
  int device = 0;
  FilterForm filter = FilterForm::kAuto;
  ScoreForm score = ScoreForm::kAuto;
  /// For the kernels' working rows and lists of survivors.
  std::uint64_t scratch_bytes = std::uint64_t{1} << 30;
  /// For the final alignments of proteins. With under 4 MiB, the host makes them.
  std::uint64_t aligning_bytes = std::uint64_t{1} << 30;
  /// It also keeps a wave of their jobs that one core would finish this soon.
  double least_wave_seconds = 1e-3;
};

std::unique_ptr<Backend> make_gpu_backend(const GpuSettings& settings);

}  // namespace shardblast::kernels
