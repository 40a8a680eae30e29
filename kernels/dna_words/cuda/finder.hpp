#pragma once

#include <array>
#include <optional>

#include "kernels/common/cuda/runtime.hpp"
#include "kernels/dna_words/lookup.hpp"

namespace shardblast::kernels::cuda {

/// Seeds in device memory, in no fixed order.
struct DeviceSeeds {
  Segment* seeds = nullptr;
  std::uint32_t count = 0;
  ScanCounts counts;
};

/// Finds seeds on a GPU, and keeps its memory from one call to the next.
class SeedFinder {
 public:
  /// Of device memory, for each word that is worth extending.
  static constexpr std::uint64_t kBytesPerWord = 2 * sizeof(std::uint64_t) + 2 * sizeof(Segment);

  SeedFinder(const Gpu& gpu, const Stream& stream) : gpu_(gpu), stream_(stream) {}

  /// `strands` are those of the queries, on the device.
  void set_queries(const DnaRules& rules, const PackedQueries& queries, const QueryStrand* strands,
                   std::uint64_t subject_bases);
  /// Nothing if more than `most_words` are worth extending. The seeds last until the next call.
  std::optional<DeviceSeeds> find(const DnaSequences& sequences, std::uint32_t slab_words,
                                  const Region& region, std::uint64_t most_words);

 private:
  struct Table {
    DeviceArray<std::uint32_t> bitmap;
    DeviceArray<std::uint32_t> firsts;  ///< bucket b is positions firsts[b] to firsts[b + 1]
    DeviceArray<std::uint32_t> positions;
  };

  Gpu gpu_;
  const Stream& stream_;
  DnaRules rules_;
  std::vector<WordLookup> lookups_;
  std::array<Table, 2> tables_;
  DeviceArray<QueryWord> words_;
  DeviceArray<std::uint32_t> strand_of_word_;
  std::array<DeviceArray<std::uint64_t>, 2> keys_;
  std::array<DeviceArray<Segment>, 2> seeds_;
  DeviceArray<unsigned long long> counts_;
  DeviceArray<std::uint8_t> scratch_;
};

}  // namespace shardblast::kernels::cuda
