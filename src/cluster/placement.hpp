// Which device and how many threads each rank gets.
#pragma once

#include <sched.h>

#include <chrono>
#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "cluster/gpu_choice.hpp"
#include "cluster/world.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

struct Placement {
  std::optional<int> gpu;
  std::uint32_t threads = 1;
  std::uint32_t ranks_on_host = 1;
  std::uint32_t ranks_on_gpu = 1;  ///< with the processes of other jobs
  bool all_on_gpus = false;
  bool gpus_shared = false;
  std::optional<cpu_set_t> cores;  ///< those near the GPU, if they are enough; see ScopedAffinity
  std::shared_ptr<const GpuSeat> seat;
  std::string remark;  ///< what -device auto chose, if it had to
};

/// Opening a GPU takes tenths of a second, so it starts as early as it can, on a thread of its own.
class GpuOpening {
 public:
  GpuOpening(const World& world, const RunOptions& options, Gpus gpus = {});
  /// Opens none.
  explicit GpuOpening(std::string why_none) : why_none_(std::move(why_none)) {}
  [[nodiscard]] bool is_done() const {
    return !choice_.valid() || choice_.wait_for(std::chrono::seconds(0)) != std::future_status::timeout;
  }
  /// Once.
  GpuChoice wait();

 private:
  std::future<GpuChoice> choice_;
  std::string why_none_;
};

/// On all ranks together. Changes nothing in the process.
Placement place_ranks(World& world, const RunOptions& options, GpuOpening& opening);

}  // namespace shardblast
