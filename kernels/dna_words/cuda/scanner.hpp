#pragma once

#include "kernels/common/cuda/device_slab.hpp"
#include "kernels/dna_words/cuda/kernels.hpp"

namespace shardblast::kernels::cuda {

/// Runs a nucleotide scan's kernels in order, and keeps their memory from one scan to the next.
class SeedScanner {
 public:
  SeedScanner(const Gpu& gpu, std::uint64_t scratch_bytes);
  ScanCounts scan(const SeedScan& scan, const DeviceSlab& slab, const SeedSink& sink);

 private:
  SeedJob prepare(const SeedScan& scan, const DeviceSlab& slab);

  Gpu gpu_;
  std::uint64_t most_hits_;
  std::uint64_t most_seeds_;
  Stream stream_;
  DeviceArray<QueryWord> words_;
  DeviceArray<std::uint32_t> query_of_word_;
  DeviceArray<QueryPlace> places_;
  DeviceArray<std::uint32_t> bitmap_;
  DeviceArray<std::uint32_t> firsts_;
  DeviceArray<std::uint32_t> positions_;
  DeviceArray<WordHit> hits_;
  DeviceArray<Seed> seeds_;
  DeviceArray<SeedCounts> counts_;
  DeviceArray<std::uint8_t> scratch_;
};

}  // namespace shardblast::kernels::cuda
