// The seeds of a search of DNA with DNA: words, extended without gaps.
//
// A word lies within one strand and one record, and has no masked letter and no ambiguity code of the query;
// the subject's codes count as the bases that stand in for them. The words of a diagonal are taken in order:
//
// - One that starts before the end of the last seed is passed over.
// - With a two-hit window, so is one that overlaps the last word taken; and a word is extended only if the
// last
//   one taken lies within the window, and gave no seed.
// - It is extended backward and then forward from its start. A side ends where it falls more than the X-drop
// below
//   its best; the forward one also where the whole falls below zero, once it has gained anything.
// - It is a seed if it scores the trigger. Its anchor is the word's start.
//
// With affine gaps, a form may leave out a seed whose first extension would not reach the cutoff.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kernels/dna/contract.hpp"

namespace shardblast::kernels {

struct FoundSeeds {
  std::vector<Segment> seeds;  ///< in no fixed order
  ScanCounts counts;
};

/// The words of one batch of queries, on the host.
class SeedFinder {
 public:
  virtual ~SeedFinder() = default;
  /// Nothing if more than `most_words` are worth extending.
  [[nodiscard]] virtual std::optional<FoundSeeds> find(const DnaSequences& sequences, const Region& region,
                                                       std::uint64_t most_words) const = 0;
};

/// The arguments must outlive the finder.
namespace reference {
std::unique_ptr<SeedFinder> make_seed_finder(const DnaRules& rules, const PackedQueries& queries);
}
namespace cpu {
std::unique_ptr<SeedFinder> make_seed_finder(const DnaRules& rules, const PackedQueries& queries,
                                             std::uint64_t subject_bases);
}

}  // namespace shardblast::kernels
