#pragma once

#include "kernels/common/host_slab.hpp"
#include "kernels/dna_words/contract.hpp"

namespace shardblast::kernels::reference {

ScanCounts find_seeds(const SeedScan& scan, const HostSlab& slab, const SeedSink& sink);

}  // namespace shardblast::kernels::reference
