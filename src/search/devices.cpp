#include "search/devices.hpp"

#include "kernels/gpu.hpp"
#include "support/choice.hpp"
#include "support/host_memory.hpp"

namespace shardblast {

std::unique_ptr<kernels::Backend> open_backend(const Placement& placement, const RunOptions& options,
                                               const MemoryPlan& memory) {
  using kernels::FilterForm;
  using kernels::ScoreForm;
  const auto filter = choose<FilterForm>("-filter_kernel", options.filter_kernel,
                                         {{"auto", FilterForm::kAuto},
                                          {"wgmma", FilterForm::kWgmma},
                                          {"mma", FilterForm::kMma},
                                          {"shared", FilterForm::kShared}});
  const auto score = choose<ScoreForm>("-score_kernel", options.score_kernel,
                                       {{"auto", ScoreForm::kAuto},
                                        {"dpx", ScoreForm::kDpx},
                                        {"half2", ScoreForm::kHalf2},
                                        {"int32", ScoreForm::kInt32}});
  if (!placement.gpu)
    return kernels::make_cpu_backend(
        std::min(kernels::kMostSeedsAtOnce, memory.scratch_bytes / (4 * sizeof(kernels::ScoredPair))));
  return kernels::make_gpu_backend({.device = *placement.gpu,
                                    .filter = filter,
                                    .score = score,
                                    .scratch_bytes = memory.scratch_bytes,
                                    .aligning_bytes = memory.aligning_bytes});
}

MemoryBudget memory_budget(const Placement& placement, const RunOptions& options) {
  // The rest is for the CUDA contexts, NCCL and MPI, and on the host also for the page cache.
  const std::uint64_t host = host_memory_limit() / 4 * 3 / placement.ranks_on_host;
  MemoryBudget budget{.host = options.host_memory.value_or(host)};
  if (placement.gpu) {
    const std::uint64_t free = kernels::free_gpu_memory(*placement.gpu) / placement.ranks_on_gpu;
    budget.gpu = std::min(options.gpu_memory.value_or(UINT64_MAX),
                          free - std::min<std::uint64_t>(free / 4, std::uint64_t{2} << 30));
  }
  return budget;
}

}  // namespace shardblast
