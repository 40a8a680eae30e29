// Titles are any bytes; these make them safe to print.
#pragma once

#include <string>
#include <string_view>

#include "output/report.hpp"

namespace shardblast {

/// With blanks for control characters (three for a tab, as in BLAST+), so that it can add no column or line.
std::string one_line(std::string_view text);
/// With U+FFFD for what is not UTF-8.
std::string valid_utf8(const std::string& text);

/// BLAST+'s own name for a query: Query_1, Query_2 and so on.
std::string numbered_query(std::uint64_t ordinal);
/// Up to a tab or Ctrl-A, where BLAST+ ends it.
std::string query_title(const QueryReport& query);
/// The title's first word, or the numbered name.
std::string query_id(const QueryReport& query);

}  // namespace shardblast
