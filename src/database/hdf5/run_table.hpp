#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "database/hdf5/chunk_arrays.hpp"
#include "database/volume.hpp"

namespace shardblast {

/// The chunks' arrays of ambiguities, or of masks. A chunk's is read through once, for marks that let any of
/// its letters be looked up with one read. Letters count from the chunk's start.
class RunTable {
 public:
  RunTable(const ChunkArrays& arrays, ChunkArray array, std::size_t chunks)
      : arrays_(arrays), array_(array), guides_(chunks) {}

  /// In order, and cut to the span.
  void for_each_run(std::size_t chunk, RecordSpan span,
                    const std::function<void(const LetterRun&)>& visit) const;
  /// How many of the chunk's letters lie in runs: all, and those before a letter.
  [[nodiscard]] std::uint64_t covered(std::size_t chunk) const { return guide(chunk).covered; }
  [[nodiscard]] std::uint64_t covered_before(std::size_t chunk, std::uint64_t letter) const;

 private:
  struct Mark {
    std::uint32_t start;
    std::uint32_t covered_before;
  };
  struct Guide {
    std::vector<Mark> marks;
    std::uint64_t runs = 0;
    std::uint32_t covered = 0;
  };

  [[nodiscard]] const Guide& guide(std::size_t chunk) const;

  const ChunkArrays& arrays_;
  ChunkArray array_;
  std::vector<Lazy<Guide>> guides_;
};

}  // namespace shardblast
