// Finds this process a GPU that works.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/gpu_seat.hpp"
#include "kernels/gpu.hpp"

namespace shardblast {

/// The host's GPUs. Tests put in their own.
struct Gpus {
  std::function<kernels::GpuCensus()> count = kernels::count_gpus;
  std::function<std::string(int)> uuid = kernels::gpu_uuid;
  std::function<std::string(int)> pci_address = kernels::gpu_pci_address;
  std::function<void(int)> open = kernels::open_gpu;
  std::function<std::uint64_t(int)> free_bytes = kernels::free_gpu_memory;
};

struct GpuChoice {
  std::optional<int> gpu;
  std::string uuid;
  std::string pci_address;
  std::shared_ptr<const GpuSeat> seat;
  std::string why_none;
};

/// Opens the GPU that `map` names for this rank. Without a map: of those that work, the one with the fewest
/// shardblast processes, counting from the rank's own number.
GpuChoice choose_gpu(int local_rank, const std::vector<int>& map, const Gpus& gpus);

}  // namespace shardblast
