#pragma once

#include "kernels/common/host_slab.hpp"
#include "kernels/dna_words/contract.hpp"

namespace shardblast::kernels::cpu {

/// `most_seeds` bounds each delivery, unless a single subject position has more.
ScanCounts find_seeds(const SeedScan& scan, const HostSlab& slab, const SeedSink& sink,
                      std::size_t most_seeds);

}  // namespace shardblast::kernels::cpu
