#pragma once

#include "kernels/common/host_slab.hpp"
#include "kernels/protein_scan/contract.hpp"

namespace shardblast::kernels::cpu {

/// The spaced filter pauses, to score its survivors, when it has about `most_pairs`.
ScanCounts scan_proteins(const ProteinScan& scan, const HostSlab& subjects, const PairSink& sink,
                         std::size_t most_pairs);

}  // namespace shardblast::kernels::cpu
