// The extensions of kernels/dna/steps.hpp on the host.
#pragma once

#include "kernels/dna/steps.hpp"

namespace shardblast::kernels {

enum class HostForm { kReference, kCpu };

/// Safe from many threads.
class HostExtender {
 public:
  HostExtender(HostForm form, const DnaRules& rules);

  [[nodiscard]] Segment extend_first(const DnaSequences& sequences, const Segment& seed) const;
  [[nodiscard]] Traced extend_final(const DnaSequences& sequences, const Segment& first) const;
  /// See bound_pair().
  std::int32_t bound(const DnaSequences& sequences, const Segment* seeds, std::int32_t target,
                     SeededPair& pair) const;

 private:
  class Sides;

  HostForm form_;
  DnaRules rules_;
  ScoreMatrix matrix_{};
};

/// An affine extension goes in stages of this many rows, so that its memory does not grow with its length. If
/// its best cell lies within kStageMargin of a stage's end, the next stage starts there.
inline constexpr std::uint32_t kStageRows = 16384;
inline constexpr std::uint32_t kStageMargin = 2048;

/// Joins the paths of two sides, which run outward.
Traced join_sides(const DnaRules& rules, const Segment& whole, std::uint32_t identities,
                  std::span<const Run> left, std::span<const Run> right);

}  // namespace shardblast::kernels
