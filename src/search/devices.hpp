#pragma once

#include <memory>

#include "cluster/placement.hpp"
#include "kernels/backend.hpp"

namespace shardblast {

std::unique_ptr<kernels::Backend> open_backend(const Placement& placement, const RunOptions& options);

}  // namespace shardblast
