// BLAST's two-hit seeding (Altschul et al., 1997), run on one pair that is already known to score well. It
// finds the pair's further HSPs, and starts each where BLAST+ does, which settles its choice among equal
// paths.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "align/alignment.hpp"
#include "sequence/interval.hpp"

namespace shardblast {

struct SeedRules {
  std::uint32_t word_size = 3;  ///< 2 or 3
  int threshold = 11;
  int window = 40;  ///< 0 extends every single hit
  int x_drop = 16;
};

/// The stretches between a subject's masks, in order, where words may lie. `strand` is 0 for a protein; for
/// DNA they count the residues of that strand's frames. As in BLAST+, a mask's last letter is free.
std::vector<Interval> unmasked_stretches(std::span<const Interval> masks, std::uint64_t length, int strand);

class WordSeeder {
 public:
  /// `masked_query` has X where no word may start a seed.
  WordSeeder(const Profile& masked_query, const SeedRules& rules);

  /// Gapless alignments that score at least `cutoff`, in the order of sort_alignments().
  [[nodiscard]] std::vector<Alignment> find(const Profile& query, Letters subject, int cutoff) const;
  /// The same, from the words that lie within these stretches of the subject.
  [[nodiscard]] std::vector<Alignment> find(const Profile& query, Letters subject, int cutoff,
                                            std::span<const Interval> stretches) const;

 private:
  struct Hits;
  /// Lists the hits of so many of the subject's words, in order.
  void look_up(Letters subject, std::size_t from, std::size_t words, Hits& hits) const;

  SeedRules rules_;
  std::vector<std::uint32_t> first_position_;  ///< for each word
  std::vector<std::uint32_t> positions_;       ///< in the query, of the words that are its neighbours
};

}  // namespace shardblast
