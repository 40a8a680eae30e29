// The spaced filter on a GPU.
#pragma once

#include <cstdint>
#include <optional>

#include "kernels/protein_scan/cuda/device_profiles.hpp"
#include "kernels/protein_scan/cuda/subject_order.hpp"
#include "kernels/protein_scan/cuda/survivors.hpp"
#include "kernels/spaced_filter/index.hpp"

namespace shardblast::kernels::cuda {

/// Device pointers.
struct SeedTable {
  JoinedRows queries;
  const std::uint32_t* owners;
  const QuerySpan* spans;
  SeedBuckets buckets;
  /// Bucket b is entries firsts[b] to firsts[b + 1].
  std::uint32_t* firsts;
  SeedEntry* entries;
};

struct SeedCounters {
  std::uint32_t claimed;  ///< subjects
  std::uint32_t pairs;
};

enum class PairOrder { kByQuery, kBySubject };

class SpacedFilter {
 public:
  SpacedFilter(const Gpu& gpu, std::uint64_t scratch_bytes);

  /// Valid until the next call.
  SeedTable index(const ProteinScan& scan, DeviceArray<std::uint8_t>& scratch, const Stream& stream);
  /// The pairs that pass, among the subjects from one of `places` to the other. Nothing if they are too many,
  /// which one subject's never are. They do not lie in `scratch`.
  std::optional<SortedSurvivors> filter(const ProteinScan& scan, const SeedTable& table,
                                        const OrderedSubjects& subjects,
                                        std::pair<std::uint32_t, std::uint32_t> places, PairOrder order,
                                        DeviceArray<std::uint8_t>& scratch, const Stream& stream);

 private:
  Gpu gpu_;
  std::uint64_t most_pairs_;
  DeviceProfiles queries_;
  DeviceArray<std::uint32_t> owners_;
  DeviceArray<QuerySpan> spans_;
  DeviceArray<std::uint32_t> firsts_;
  DeviceArray<SeedEntry> entries_;
  DeviceArray<SeedCounters> counters_;
  DeviceArray<std::uint64_t> sorted_;
  DeviceArray<std::uint8_t> sort_scratch_;
};

}  // namespace shardblast::kernels::cuda
