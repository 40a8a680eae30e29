// An archive's alignments. They hold positions and scores, and the letters come from the sequences.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "output/asn1.hpp"
#include "output/search_summary.hpp"
#include "sequence/translation.hpp"

namespace shardblast {

/// Each array holds the query's, and then the subject's.
struct ArchivedHsp {
  std::array<std::string, 2> ids;
  std::array<bool, 2> is_minus{};
  std::vector<std::array<std::optional<Interval>, 2>> segments;  ///< nothing for a gap
  const asn::Value* scores = nullptr;

  /// Null if it has no such score.
  [[nodiscard]] const asn::Value* score(std::string_view name) const;
};

/// They point into the archive.
std::vector<ArchivedHsp> archived_hsps(const asn::Value& archive);

class HspRestorer {
 public:
  explicit HspRestorer(const SearchSummary& search)
      : search_(search), codes_{GeneticCode(search.query_gencode), GeneticCode(search.db_gencode)} {}

  /// With its rows and counts. Throws asn::Mismatch if it does not fit the sequences.
  [[nodiscard]] Hsp restore(const ArchivedHsp& archived, const QueryReport& query, RecordSpan subject) const;

 private:
  const SearchSummary& search_;
  std::array<GeneticCode, 2> codes_;
};

}  // namespace shardblast
