#pragma once

#include <memory>

#include "cluster/placement.hpp"
#include "kernels/backend.hpp"
#include "shard/memory_plan.hpp"

namespace shardblast {

std::unique_ptr<kernels::Backend> open_backend(const Placement& placement, const RunOptions& options,
                                               const MemoryPlan& memory);

MemoryBudget memory_budget(const Placement& placement, const RunOptions& options);

}  // namespace shardblast
