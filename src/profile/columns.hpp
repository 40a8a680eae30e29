// What PSI-BLAST observes in each column of a stack (Altschul et al., 1997).
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "profile/stack.hpp"

namespace shardblast {

struct StackColumn {
  std::array<double, kCellKinds> weights{};  ///< of its letters and gaps; they sum to 1
  std::uint32_t rows = 0;                    ///< 0 where no subject is present
  /// In the widest block around it where all of its rows are present: the mean number of distinct letters in
  /// the more varied half of the columns...
  double variety = 0;
  /// ...and that of distinct cells in all of them.
  double symbols = 0;
};

/// Rows are weighted within each column's block (Henikoff and Henikoff, 1994).
std::vector<StackColumn> weigh_columns(Letters query, const Stack& stack, bool counts_query);

}  // namespace shardblast
