#pragma once

#include <cstdint>
#include <vector>

#include "kernels/spaced_filter/index.hpp"

namespace shardblast::kernels::cpu {

struct SeedTable {
  explicit SeedTable(const ProteinScan& scan);

  JoinedQueries queries;
  SeedBuckets buckets;
  /// Bucket b is entries firsts[b] to firsts[b + 1].
  std::vector<std::uint32_t> firsts;
  std::vector<SeedEntry> entries;
};

/// The queries that pass the spaced filter with one subject after another. One for each thread.
class SpacedFilter {
 public:
  SpacedFilter(const ProteinScan& scan, const SeedTable& table)
      : scan_(scan), table_(table), has_passed_(scan.queries.size()) {}

  /// Valid until the next call.
  std::span<const std::uint32_t> passing_queries(Letters subject);

 private:
  const ProteinScan& scan_;
  const SeedTable& table_;
  std::vector<std::uint8_t> has_passed_;  ///< for each query
  std::vector<std::uint32_t> passed_;
};

}  // namespace shardblast::kernels::cpu
