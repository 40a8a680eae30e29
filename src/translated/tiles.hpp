// A slab of DNA as short proteins: the six frames of each record, cut into overlapping tiles. Tiles are fixed
// in the record's coordinates, and each belongs to the piece that holds its first base.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "kernels/block_filter/contract.hpp"
#include "sequence/translation.hpp"
#include "shard/slab.hpp"

namespace shardblast {

struct SubjectTile {
  std::uint64_t ordinal;
  std::uint64_t record_length;
  FrameRange range;
  bool spans_pieces;  ///< its record does
};

/// Some of a slab's tiles, in the order of their records.
class SubjectTiles {
 public:
  /// Visits the tiles of the selected records, about `most_letters` at a time.
  static void for_each_part(const LoadedSlab& slab, const Selection& selection, std::uint64_t most_letters,
                            const std::function<void(const SubjectTiles&)>& visit);

  [[nodiscard]] kernels::Translation translation(const kernels::CodonTable& code) const {
    return {first_bases_, bounds_, code};
  }
  [[nodiscard]] std::uint64_t size() const { return bounds_.size() - 1; }
  [[nodiscard]] std::uint64_t letters() const { return bounds_.back(); }
  [[nodiscard]] SubjectTile operator[](std::uint32_t tile) const;
  /// This record may go on in the next part, or in a later slab.
  [[nodiscard]] std::uint64_t last_ordinal() const { return records_.back().ordinal; }

 private:
  struct Record {
    std::uint64_t ordinal;
    std::uint64_t length;
    std::int64_t position;  ///< of its first base, which may lie far before the slab
    bool spans_pieces;
    std::uint32_t first_run = 0;
  };

  static Record record_of(const LoadedSlab& slab, std::size_t piece, std::uint64_t number);
  /// The three offsets of the tile that starts at this base of the record.
  void add_runs(const Record& record, std::uint64_t start);
  void clear();

  std::vector<Record> records_;
  std::vector<std::uint32_t> first_bases_;
  std::vector<std::uint32_t> bounds_{0};
};

}  // namespace shardblast
