// Every identifier and title that a report prints for a query.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "database/names/seq_id.hpp"
#include "output/search_summary.hpp"

namespace shardblast {

/// No member may hold a control character; see one_line().
struct QueryNames {
  // The tabular columns, without their first letter:
  std::string seqid;
  std::string acc;
  std::string accver;
  std::string gi = "0";

  std::string defline;  ///< identifier and title
  std::string id;       ///< where `title` is apart from it
  std::string title;
  std::optional<SeqId> parsed;  ///< by -parse_deflines
};

QueryNames name_query(const SearchSummary& search, const QueryReport& query);

/// BLAST+'s own name for a query: Query_1, Query_2 and so on.
std::string numbered_query(std::uint64_t ordinal);
/// Up to a tab or Ctrl-A, where BLAST+ ends it.
std::string query_title(const QueryReport& query);
/// The title's first word, or the numbered name.
std::string query_id(const QueryReport& query);

}  // namespace shardblast
