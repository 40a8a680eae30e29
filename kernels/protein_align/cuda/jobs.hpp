#pragma once

#include <functional>

#include "kernels/protein_align/cuda/desks.hpp"

namespace shardblast::kernels::cuda {

using LentDesk = std::unique_ptr<Desk, std::function<void(Desk*)>>;

/// The host keeps a wave that it would finish within `least_seconds`, and all if there is no desk.
std::unique_ptr<ProteinJobs> make_gpu_jobs(LentDesk desk, const Gpu& gpu, const TraceSlots& slots,
                                           double least_seconds);

}  // namespace shardblast::kernels::cuda
