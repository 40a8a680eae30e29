#pragma once

#include "kernels/gpu.hpp"
#include "kernels/protein_scan/cuda/dense_filter.hpp"
#include "kernels/protein_scan/cuda/device_profiles.hpp"
#include "kernels/protein_scan/cuda/subject_order.hpp"
#include "kernels/protein_scan/cuda/survivor_scorer.hpp"
#include "kernels/spaced_filter/cuda/filter.hpp"

namespace shardblast::kernels::cuda {

/// Runs a protein scan's kernels in order, and keeps their memory from one scan to the next.
class ProteinScanner {
 public:
  ProteinScanner(const Gpu& gpu, const GpuSettings& settings);
  ScanCounts scan(const ProteinScan& scan, const DeviceSlab& slab, const PairSink& sink);

 private:
  ScanCounts scan_spaced(const ProteinScan& scan, const DeviceSlab& slab, const PairSink& sink);

  Stream stream_;
  SubjectOrder order_;
  DenseFilter dense_filter_;
  SpacedFilter spaced_filter_;
  SurvivorScorer scorer_;
  OfQueries<SeedTable> seed_table_;
  DeviceArray<std::uint8_t> scratch_;
};

}  // namespace shardblast::kernels::cuda
