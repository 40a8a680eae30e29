// The first merge of a translated search: which subjects go on to be aligned, given the scores of their
// tiles.
//
// A tile's score is only what a subject is sure of. An alignment may cross a tile's edge, and sum statistics
// join those of other frames and exons, so a subject may hope for the sum over tiles that could be joined.
// The cut keeps the k surest subjects, and those whose hope beats the last of them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cluster/merger.hpp"
#include "search/run_record.hpp"
#include "translated/aligner.hpp"

namespace shardblast {

struct TileHit {
  std::uint64_t number;  ///< the query's
  std::uint64_t record;
  std::uint64_t record_length;
  std::uint64_t frame_residues;  ///< of the query's frame
  Region region;
  double evalue;

  [[nodiscard]] std::uint64_t query() const { return number; }
  [[nodiscard]] std::uint64_t ordinal() const { return record; }
};

/// The hits of each pair, in an order that depends only on their content.
std::vector<std::span<TileHit>> group_by_pair(std::span<TileHit> hits);

class TileCut {
 public:
  TileCut(const TranslatedScoring& scoring, std::size_t queries, std::size_t k)
      : scoring_(scoring), k_(k), own_(queries), pruned_sizes_(queries) {}

  /// If its record spans pieces, other ranks may have more of this pair's hits.
  void add(const TileHit& hit, bool spans_pieces) {
    (spans_pieces ? spanning_ : own_[hit.number]).push_back(hit);
  }
  /// Saves memory, by dropping what finish() would. More hits may come for the `unfinished` record.
  void prune(std::optional<std::uint64_t> unfinished);
  /// On all ranks together. Returns the hits of the pairs that this rank is to align.
  std::vector<TileHit> finish(World& world, Merger& merger, StageCounts& survivors);

 private:
  const TranslatedScoring& scoring_;
  std::size_t k_;
  std::vector<std::vector<TileHit>> own_;  ///< for each query
  std::vector<std::size_t> pruned_sizes_;
  std::vector<TileHit> spanning_;
};

}  // namespace shardblast
