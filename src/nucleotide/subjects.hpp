// The records that an aligner works on, wherever their letters are.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kernels/dna/contract.hpp"

namespace shardblast {

struct RecordFacts {
  std::uint64_t ordinal;
  std::uint64_t length;
};

/// A segment's `record` and `subject` mean what each kind of HeldRecords says.
class HeldRecords {
 public:
  /// Gets some of the segments, placed in what the device holds now, and their numbers among all; or all of
  /// them as they are, and no numbers.
  using Visit =
      std::function<void(std::span<const kernels::Segment> held, std::span<const std::uint32_t> numbers)>;
  enum class By { kAnchor, kStart };

  virtual ~HeldRecords() = default;
  [[nodiscard]] virtual RecordFacts facts(std::uint32_t record) const = 0;
  /// Brings each segment's surroundings to the device in turn: those of its anchor, for an extension, or of
  /// its start, for its letters.
  virtual void for_each_held(std::span<const kernels::Segment> segments, By by, const Visit& visit) = 0;
};

}  // namespace shardblast
