// From options to the numbers of a protein search.
#pragma once

#include <cstdint>
#include <optional>

#include "align/protein_aligner.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

/// These settle the defaults that differ between programs.
CompositionMode composition_of(const SearchOptions& options);
std::optional<SegOptions> seg_of(const SearchOptions& options);
/// A nucleotide database counts as one frame.
SearchSpace residue_space(const SearchOptions& options, std::uint64_t database_letters);

ProteinScoring make_protein_scoring(const SearchOptions& options, std::uint64_t database_letters);

/// A pair passes the block filter if lambda * score - ln(query length * subject length) reaches a level.
class FilterLevel {
 public:
  FilterLevel(const SearchOptions& options, std::uint64_t database_letters, double lambda);

  [[nodiscard]] std::int32_t slope() const { return slope_; }
  /// Nothing if this query is to be scored against every subject.
  [[nodiscard]] std::optional<std::int32_t> query_term(std::size_t query_length) const;

 private:
  std::int32_t slope_;
  std::optional<std::int32_t> level_;
};

}  // namespace shardblast
