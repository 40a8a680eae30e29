// The chance of several HSPs together (Karlin and Altschul, 1993).
#pragma once

#include <cstdint>

namespace shardblast {

/// The chance that the `count` best normalized scores of a pair of sequences sum to `sum` or more.
/// `count` is 2 or more.
double sum_probability(std::uint32_t count, double sum);

/// HSPs in a row.
struct ChainScore {
  std::uint32_t count = 0;
  double nats = 0;  ///< lambda * score - ln K, summed
};

/// Where chains are sought.
struct ChainSpace {
  double pair_cells = 0;    ///< of this query with this subject
  double search_cells = 0;  ///< with the whole database
  /// Chains of every length are tried, so each length gets this share of the weight of the one before.
  double decay = 0;

  /// Each HSP after the first may start in `starts` cells.
  [[nodiscard]] double close_evalue(ChainScore chain, double starts) const;
  /// The HSPs may lie anywhere, in order.
  [[nodiscard]] double distant_evalue(ChainScore chain) const;
};

}  // namespace shardblast
