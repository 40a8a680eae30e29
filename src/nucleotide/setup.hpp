// From options to the numbers of a nucleotide search, and from a query to its strands.
#pragma once

#include <array>
#include <vector>

#include "database/selection.hpp"
#include "kernels/dna_words/contract.hpp"
#include "nucleotide/aligner.hpp"
#include "query/reader.hpp"

namespace shardblast {

struct PreparedQuery {
  NucleotideQuery aligned;
  std::array<std::vector<Letter>, 2>
      seeded;  ///< as kernels::SeedQuery wants them; empty for a strand not searched
};

/// As the flags give them: 0/0 for linear costs.
GapCosts nucleotide_gap_costs(const Settings& settings);

class NucleotideSetup {
 public:
  NucleotideSetup(const Settings& settings, const Selection& database);

  [[nodiscard]] const NucleotideScoring& scoring() const { return scoring_; }
  [[nodiscard]] kernels::SeedScoring seed_scoring() const;
  /// One, or two for both kinds of template.
  [[nodiscard]] const std::vector<kernels::WordRule>& words() const { return words_; }

  [[nodiscard]] PreparedQuery prepare(const Query& query) const;
  [[nodiscard]] kernels::SeedQuery seed_query(const PreparedQuery& query, std::size_t strand) const;

 private:
  const Settings& settings_;
  std::vector<kernels::WordRule> words_;
  NucleotideScoring scoring_;
  double mean_subject_length_;
};

}  // namespace shardblast
