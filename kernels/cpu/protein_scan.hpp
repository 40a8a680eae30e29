#pragma once

#include "kernels/host_slab.hpp"
#include "kernels/protein_scan.hpp"

namespace shardblast::kernels::cpu {

ScanCounts scan_proteins(const ProteinScan& scan, const HostSlab& subjects, const PairSink& sink);

}  // namespace shardblast::kernels::cpu
