#pragma once

#include "kernels/block_filter/cuda/forms.hpp"
#include "kernels/gpu.hpp"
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
  struct HeldPanels {
    std::uint32_t count;
    JoinedRows profiles;
  };

  template <class P>
  FilterJob<P> make_job(const ProteinScan& scan, const OrderedSubjects& subjects, SurvivorBits bits,
                        RowEncoding encode = filter_row);
  SurvivorBits filter(const ProteinScan& scan, const OrderedSubjects& subjects, std::uint64_t letters);
  ScanCounts scan_spaced(const ProteinScan& scan, const DeviceSlab& slab, const PairSink& sink);

  Gpu gpu_;
  FilterForm form_;
  std::uint64_t carry_bytes_;
  Stream stream_;
  SubjectOrder order_;
  RowInterleaver interleaver_;
  SpacedFilter spaced_filter_;
  SurvivorScorer scorer_;
  OfQueries<SeedTable> seed_table_;
  OfQueries<HeldPanels> held_panels_;
  DeviceArray<std::byte> panels_;
  DeviceProfiles profiles_;
  DeviceArray<std::uint32_t> claimed_;
  DeviceArray<std::uint32_t> survivor_words_;
  DeviceArray<std::uint8_t> scratch_;
};

}  // namespace shardblast::kernels::cuda
