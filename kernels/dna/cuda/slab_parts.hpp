// Brings parts of a slab of DNA back to the host.
#pragma once

#include <span>
#include <vector>

#include "kernels/common/cuda/runtime.hpp"
#include "kernels/dna/bases.hpp"

namespace shardblast::kernels::cuda {

/// Positions in a slab.
struct BaseRange {
  std::uint32_t begin;
  std::uint32_t end;
};

struct SlabParts {
  /// Words that were next to each other in the slab.
  struct Stretch {
    std::uint32_t in_slab;
    std::uint32_t in_copy;
  };

  /// The bases of a range that was asked for, and a word more on each side.
  [[nodiscard]] PackedBases around(std::uint32_t position) const;

  std::vector<Stretch> stretches;
  std::vector<std::uint64_t> words;
};

class SlabReader {
 public:
  SlabReader(const Stream& stream, std::uint64_t bytes) : stream_(stream), bytes_(bytes) {}

  /// Where ranges overlap, their bases are copied once.
  SlabParts read(const std::uint64_t* slab, std::vector<BaseRange> ranges);

 private:
  const Stream& stream_;
  std::uint64_t bytes_;
  DeviceArray<SlabParts::Stretch> stretches_;
  DeviceArray<std::uint64_t> words_;
};

}  // namespace shardblast::kernels::cuda
