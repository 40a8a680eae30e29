// The extensions of kernels/dna/steps.hpp on a GPU, a warp for each. The few that are too long or too wide
// for a warp are left to the host, which is quicker at one long extension anyway.
#pragma once

#include <span>
#include <vector>

#include "kernels/common/cuda/runtime.hpp"
#include "kernels/dna/contract.hpp"

namespace shardblast::kernels::cuda {

/// The score of an extension that a warp has given up.
inline constexpr std::int32_t kLeftToHost = -1;

/// Pairs to bound, in device memory.
struct BoundJob {
  SeededPair* pairs;
  std::uint32_t count;
  const Segment* seeds;
  std::uint8_t* flags;               ///< room for one for each seed
  const std::uint8_t* wants_bounds;  ///< by query
};

class Extender {
 public:
  Extender(const Gpu& gpu, const Stream& stream, std::uint64_t bytes)
      : gpu_(gpu), stream_(stream), bytes_(bytes) {}

  /// That the memory allows in one call.
  [[nodiscard]] std::size_t most_jobs() const;

  void bound(const DnaRules& rules, const DnaSequences& sequences, const BoundJob& job,
             std::span<const std::int32_t> targets);
  void extend_first(const DnaRules& rules, const DnaSequences& sequences, std::span<const Segment> seeds,
                    std::span<Segment> firsts);
  /// No strand is longer than `longest`.
  void extend_final(const DnaRules& rules, const DnaSequences& sequences, std::uint32_t longest,
                    std::span<const Segment> firsts, std::span<Traced> finals);

  /// A final extension whose paths lie in a shared list: the right side's, and then the left's, both outward.
  struct Final {
    Segment segment;
    std::uint32_t identities;
    std::uint32_t first_run;
    std::uint32_t right_runs;
    std::uint32_t left_runs;
  };

 private:
  Gpu gpu_;
  const Stream& stream_;
  std::uint64_t bytes_;
  DeviceArray<std::int32_t> targets_;
  DeviceArray<Segment> segments_;
  DeviceArray<Final> finals_;
  DeviceArray<Run> runs_;
  DeviceArray<std::uint8_t> traces_;
  DeviceArray<unsigned long long> counts_;
};

}  // namespace shardblast::kernels::cuda
