// The seeded pairs of a survey, which stay on the device until they are taken.
#pragma once

#include <array>

#include "kernels/dna/cuda/extender.hpp"

namespace shardblast::kernels::cuda {

class PairList {
 public:
  /// Of device memory, at most.
  static constexpr std::uint64_t kBytesPerSeed = 2 * (sizeof(std::uint64_t) + sizeof(std::uint32_t)) +
                                                 sizeof(Segment) + 2 * sizeof(SeededPair) +
                                                 2 * sizeof(std::uint32_t) + 1;

  explicit PairList(const Stream& stream) : stream_(stream) {}

  /// Groups seeds in device memory by pair. Returns the pairs, of which some may want a bound. `most_seeds`
  /// is the usual limit of their number.
  BoundJob group(const Segment* seeds, std::uint32_t count, std::uint64_t most_seeds,
                 std::span<const std::uint32_t> room);
  [[nodiscard]] bool wants_bounds() const { return wants_bounds_; }
  void sort_by_bound();
  /// As DnaSearch::take(). `spare` is room on the device for all the seeds.
  SeededPairs take(std::uint32_t begin, std::uint32_t end, std::span<const std::int32_t> least_bound,
                   Segment* spare);

 private:
  const Stream& stream_;
  std::uint32_t count_ = 0;
  bool wants_bounds_ = false;
  std::array<DeviceArray<std::uint64_t>, 2> keys_;
  std::array<DeviceArray<std::uint32_t>, 2> order_;
  std::array<DeviceArray<std::uint32_t>, 2> sums_;
  std::array<DeviceArray<SeededPair>, 2> pairs_;  ///< the second is spare
  DeviceArray<Segment> seeds_;
  DeviceArray<std::uint8_t> flags_;
  DeviceArray<std::uint32_t> query_firsts_;
  DeviceArray<std::uint32_t> room_;
  DeviceArray<std::int32_t> least_bounds_;
  DeviceArray<std::uint8_t> bounded_queries_;
  DeviceArray<std::uint32_t> any_bounded_;
  DeviceArray<std::uint8_t> scratch_;
};

}  // namespace shardblast::kernels::cuda
