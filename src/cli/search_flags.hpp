#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/flags.hpp"
#include "search/query_batch.hpp"
#include "shardblast/options.hpp"

namespace shardblast::cli {

struct SearchRequest {
  std::string query;
  std::optional<std::string> database;
  std::optional<std::string> subject;
  std::string out;
  std::string outfmt;
  std::optional<std::string> report;
  std::optional<std::string> checkpoint;
  QueryPart part;
  double progress_seconds = 0;
  SearchOptions options;
  RunOptions run;
};

/// The flags of the request's program. They write into it.
std::vector<FlagGroup> search_flags(SearchRequest& request);

/// Those that never change the result.
FlagGroup run_flags(SearchRequest& request);

}  // namespace shardblast::cli
