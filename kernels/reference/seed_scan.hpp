#pragma once

#include "kernels/host_slab.hpp"
#include "kernels/seed_scan.hpp"

namespace shardblast::kernels::reference {

ScanCounts find_seeds(const SeedScan& scan, const HostSlab& slab, const SeedSink& sink);

}  // namespace shardblast::kernels::reference
