// Aligned sequences, stacked in the columns of their query.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/alphabet.hpp"
#include "sequence/interval.hpp"
#include "shardblast/results.hpp"

namespace shardblast {

/// Besides letters, a cell may hold these.
inline constexpr Letter kGap = kProteinLetters;
inline constexpr Letter kAbsent = kGap + 1;
inline constexpr int kCellKinds = kGap + 1;  ///< of cells that are present

struct StackRow {
  std::size_t begin = 0;  ///< the column of the first cell
  std::vector<Letter> cells;

  [[nodiscard]] std::size_t end() const { return begin + cells.size(); }
  [[nodiscard]] Letter at(std::size_t column) const {
    return column >= begin && column < end() ? cells[column - begin] : kAbsent;
  }
  /// The stretches of columns where it is present.
  [[nodiscard]] std::vector<Interval> runs() const;
};

/// Without the query.
using Stack = std::vector<StackRow>;

/// kAbsent for what is neither a residue in upper case nor '-'.
Letter cell_of(char symbol);

/// Of one or more HSPs with their rows. Where they overlap, the earlier one keeps the cell.
StackRow stack_hsps(std::span<const Hsp> hsps);

}  // namespace shardblast
