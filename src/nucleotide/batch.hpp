#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/dna/queries.hpp"
#include "nucleotide/setup.hpp"
#include "query/reader.hpp"

namespace shardblast {

/// A batch of queries, masked and packed. The setup must outlive it.
struct DnaBatch {
  const NucleotideSetup& setup;
  std::vector<QueryScale> scales;
  kernels::PackedQueries packed;
  /// Where masked letters score as N: the real ones, which count as identities and show in rows.
  std::optional<kernels::PackedQueries> unmasked;
};

/// If `is_wanted` is not empty, the other queries are as if they had no letters.
DnaBatch prepare_dna(const NucleotideSetup& setup, std::span<const Query> queries,
                     const std::vector<bool>& is_wanted = {});

}  // namespace shardblast
