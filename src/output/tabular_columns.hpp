// The columns of -outfmt 6, 7, 10 and 20.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "output/query_names.hpp"
#include "output/subject_names.hpp"

namespace shardblast {

/// What the lines of one hit share.
struct HitFacts {
  const SearchSummary& search;
  const QueryReport& query;
  const QueryNames& query_names;
  const Hit& hit;
  /// These are kept from their first use.
  std::optional<SubjectNames> names;
  std::optional<std::uint64_t> covered;
  std::optional<std::uint64_t> uniquely_covered;
};

struct Column {
  std::string_view name;
  std::string_view heading;  ///< in the "# Fields" line
  std::string (*text)(HitFacts&, const Hsp&);
  bool needs_aligned_rows = false;
};

/// "std" stands for the usual twelve, and "-name" takes a column out. Warns of unknown names.
std::vector<const Column*> choose_columns(std::span<const std::string_view> names, const Notify& notify);

std::string column_names();

}  // namespace shardblast
