// The results of a round that may contain its later starts. Repeats have thousands of both.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "align/alignment.hpp"

namespace shardblast {

class Outers {
 public:
  /// Forgets all. Positions in the subject must lie within 2^31 of `subject_origin`.
  void reset(std::size_t starts, std::uint64_t subject_origin);
  /// As in BLAST+, of two results that share an end only the better, or the shorter, hides later starts.
  void add(const Alignment& found);
  /// Asked again about the start of this number, it goes on from where it stopped.
  bool contain(std::size_t number, const Alignment& start);

 private:
  static constexpr std::size_t kLanes = 8;
  /// The score, the ends, and the starts negated: an outer has at least as much of each.
  using Measures = std::array<std::int32_t, 5>;
  using Block = std::array<std::array<std::int32_t, kLanes>, std::tuple_size_v<Measures>>;

  [[nodiscard]] Measures measures_of(const Alignment& alignment) const;

  std::uint64_t subject_origin_ = 0;
  std::vector<Block> blocks_;  ///< an unused or dropped lane has the lowest score
  std::size_t count_ = 0;
  std::size_t starts_ = 0;
  std::vector<std::uint32_t> next_blocks_;  ///< for each start; none before contains it
};

}  // namespace shardblast
