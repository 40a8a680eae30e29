// From settings to the numbers of a nucleotide search, and of each of its queries.
#pragma once

#include "database/selection.hpp"
#include "kernels/dna/rules.hpp"
#include "scoring/nucleotide_statistics.hpp"
#include "settings/settings.hpp"

namespace shardblast {

struct QueryScale {
  [[nodiscard]] double bits(std::int32_t score) const;
  [[nodiscard]] double evalue(std::int32_t score) const;

  double lambda = 0;
  double k = 0;
  double cells = 0;
  bool rounds_to_even = false;
  std::int32_t lowest_score = 0;  ///< that -evalue lets through
  kernels::Thresholds thresholds;
};

class NucleotideSetup {
 public:
  /// `settings` must outlive it.
  NucleotideSetup(const Settings& settings, const Selection& database);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const kernels::DnaRules& rules() const { return rules_; }
  /// Of a query without ambiguity codes.
  [[nodiscard]] const NucleotideStatistics& statistics() const { return statistics_; }

  [[nodiscard]] QueryScale scale(const NucleotideStatistics& statistics, std::uint64_t query_length) const;

 private:
  const Settings& settings_;
  NucleotideStatistics statistics_;
  kernels::DnaRules rules_;
  std::uint64_t mean_subject_length_;
};

}  // namespace shardblast
