#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "align/alignment.hpp"

namespace shardblast {

/// The alignments of one query strand with one nucleotide subject. Two genomes can have millions, so they are
/// indexed by diagonal.
class AlignmentSet {
 public:
  /// An alignment contains another only if their starts or their ends lie fewer than `separation` diagonals
  /// apart.
  explicit AlignmentSet(std::int64_t separation) : separation_(separation) {}

  void add(Alignment alignment);
  [[nodiscard]] bool contains(const Alignment& inner) const;
  /// One that aligns these two letters with each other, if any.
  [[nodiscard]] const Alignment* through(Point pair) const;
  std::vector<Alignment> release() { return std::move(alignments_); }

 private:
  using Diagonal = std::int64_t;
  struct PairRun {
    std::uint64_t query_begin;
    std::size_t alignment;
  };

  std::int64_t separation_;
  std::vector<Alignment> alignments_;
  std::multimap<Diagonal, std::size_t> begins_;
  std::multimap<Diagonal, std::size_t> ends_;
  std::map<std::pair<Diagonal, std::uint64_t>, PairRun> runs_;  ///< by diagonal and end in the query
};

}  // namespace shardblast
