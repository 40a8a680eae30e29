#include "search/devices.hpp"

#include "kernels/gpu.hpp"
#include "support/choice.hpp"

namespace shardblast {

std::unique_ptr<kernels::Backend> open_backend(const Placement& placement, const RunOptions& options) {
  using kernels::FilterForm;
  using kernels::ScoreForm;
  const auto filter = choose<FilterForm>("-filter_kernel", options.filter_kernel,
                                         {{"auto", FilterForm::kAuto},
                                          {"wgmma", FilterForm::kWarpgroup},
                                          {"shared", FilterForm::kSharedMemory}});
  const auto score = choose<ScoreForm>(
      "-score_kernel", options.score_kernel,
      {{"auto", ScoreForm::kAuto}, {"dpx", ScoreForm::kPacked}, {"int32", ScoreForm::kWide}});
  if (!placement.gpu) return kernels::make_cpu_backend();
  return kernels::make_gpu_backend({.device = *placement.gpu, .filter = filter, .score = score});
}

}  // namespace shardblast
