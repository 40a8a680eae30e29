// The device memory and streams with which several threads align at once, also beside a scan.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "kernels/gpu.hpp"
#include "kernels/protein_align/cuda/wave.hpp"

namespace shardblast::kernels::cuda {

/// What one thread works with.
struct Desk {
  Stream stream{Stream::Waiting::kSleeps, Stream::Priority::kHigh};
  std::uint8_t* memory = nullptr;
  std::uint32_t bytes = 0;
  std::unique_ptr<std::uint8_t, Releaser<cudaFreeHost>> pinned;  ///< half as many
};

class Desks {
 public:
  Desks(const Gpu& gpu, const GpuSettings& settings);

  /// Without a desk, if memory is too short or every one is taken, the host does the work. Safe from many
  /// threads.
  std::unique_ptr<ProteinJobs> make_jobs();
  /// Before the first scan, which would otherwise hold this up.
  void prepare();
  [[nodiscard]] bool has_room() const { return desk_bytes_ > 0; }

 private:
  Gpu gpu_;
  double least_host_seconds_;
  std::uint32_t desk_bytes_ = 0;
  TraceSlots slots_;
  DeviceArray<std::uint8_t> memory_;
  std::once_flag prepared_;
  std::mutex mutex_;
  std::uint32_t opened_ = 0;
  std::vector<std::unique_ptr<Desk>> free_;
};

}  // namespace shardblast::kernels::cuda
