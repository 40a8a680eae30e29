// Runs the block filter and the band filter over every pair of a scan.
#pragma once

#include "kernels/band_filter/cuda/band.hpp"
#include "kernels/protein_scan/cuda/device_profiles.hpp"
#include "kernels/protein_scan/cuda/survivor_scorer.hpp"

namespace shardblast::kernels::cuda {

class DenseFilter {
 public:
  DenseFilter(const Gpu& gpu, const GpuSettings& settings);

  /// The result has a row for each query and a bit for each place, and is valid until the next call. The band
  /// filter reads the scorer's profile.
  BitMatrix run(const ProteinScan& scan, const OrderedSubjects& subjects, std::uint64_t letters,
                SurvivorScorer& scorer, DeviceArray<std::uint8_t>& scratch, const Stream& stream);

 private:
  struct HeldPanels {
    std::uint32_t count;
    JoinedRows profiles;
    bool has_bands;
  };
  struct Call;

  template <class P>
  HeldPanels upload_panels(const Call& call, RowEncoding encode);
  template <class P, class Launch>
  void run_form(const Call& call, RowEncoding encode, const Launch& launch);

  Gpu gpu_;
  FilterForm form_;
  std::size_t carry_bytes_;
  std::size_t mark_words_;
  RowInterleaver interleaver_;
  OfQueries<HeldPanels> held_panels_;
  DeviceArray<std::byte> panels_;
  DeviceArray<Stripe> stripes_;
  DeviceProfiles profiles_;
  DeviceArray<std::uint32_t> claimed_;
  DeviceArray<BandCounters> band_counters_;
  DeviceArray<std::uint32_t> survivor_words_;
};

}  // namespace shardblast::kernels::cuda
