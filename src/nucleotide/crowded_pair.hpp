// A pair with too many seeds to align at once, such as repeats against a chromosome. The rules for HSPs
// relate only those that overlap in the subject, so stretches of it that no extension joins can be aligned
// apart.
#pragma once

#include "nucleotide/aligner.hpp"

namespace shardblast {

struct PairRoom {
  std::uint64_t seeds_at_once;
  std::uint64_t bytes;  ///< for a stretch that cannot be divided, and for the HSPs
};

/// The hit of align_pairs(). Sorts the seeds.
Hit align_crowded_pair(const DnaBatch& batch, kernels::DnaSearch& device, HeldRecords& subjects,
                       std::span<kernels::Segment> seeds, const PairRoom& room);

}  // namespace shardblast
