// From the seeds of many pairs of query and subject to their hits, by BLAST+'s rules. The extensions run on
// the back end.
#pragma once

#include <span>
#include <vector>

#include "nucleotide/batch.hpp"
#include "nucleotide/subjects.hpp"
#include "sequence/interval.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

/// A hit for each pair, which may have no HSPs; they have passed -perc_identity and -max_hsps. The pairs name
/// runs of `seeds`. Both are used up.
std::vector<Hit> align_pairs(const DnaBatch& batch, kernels::DnaSearch& device, HeldRecords& subjects,
                             std::span<kernels::SeededPair> pairs, std::span<kernels::Segment> seeds);

/// What some of a pair's seeds give.
struct PartialHit {
  Hit hit;
  std::vector<kernels::Segment> segments;  ///< of its HSPs
  Interval reach;                          ///< of all its seeds and extensions, in the subject
};

/// Fails if that takes more bytes than `room`.
PartialHit align_part(const DnaBatch& batch, kernels::DnaSearch& device, HeldRecords& subjects,
                      std::vector<kernels::Segment> seeds, std::uint64_t room);

}  // namespace shardblast
