// The kernels of the nucleotide scan. Pointers are to device memory.
#pragma once

#include <cstdint>

#include "kernels/common/cuda/runtime.hpp"
#include "kernels/dna_words/steps.hpp"

namespace shardblast::kernels::cuda {

struct WordTable {
  std::uint32_t* bitmap;
  /// Bucket b is positions firsts[b] to firsts[b + 1].
  std::uint32_t* firsts;
  std::uint32_t* positions;
};

/// The bitmap and `firsts`, which has one entry more than there are buckets, must be zero.
void build_word_table(const SeedTests& tests, std::uint32_t positions, const WordTable& table,
                      DeviceArray<std::uint8_t>& scratch, const Stream& stream);

/// Counts go on past a list's capacity, so the host sees a flood.
struct SeedCounts {
  unsigned long long gapless;
  unsigned long long gapped;
};

struct SeedJob {
  SeedTests tests;
  WordTable table;
  const std::uint64_t* subject;
  std::uint32_t subject_words;
  const std::uint32_t* record_starts;
  std::uint32_t records;
  std::uint32_t begin;  ///< the stretch in which seeds start
  std::uint32_t end;
  WordHit* hits;
  std::uint64_t capacity;
  SeedCounts* counts;
};

/// Lists the seeds that pass without gaps.
void find_gapless_seeds(const SeedJob& job, const Gpu& gpu, const Stream& stream);

/// Lists those of `count` hits that pass with gaps, up to `capacity` of them.
void keep_gapped_seeds(const SeedJob& job, std::uint32_t count, Seed* seeds, std::uint64_t capacity,
                       const Stream& stream);

}  // namespace shardblast::kernels::cuda
