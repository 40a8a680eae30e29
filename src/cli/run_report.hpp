#pragma once

#include <map>
#include <string>

#include "shardblast/searcher.hpp"

namespace shardblast {

struct RunReport {
  std::string program;
  const std::map<std::string, std::string>& options;
  const DatabaseFacts& database;
  const RunRecord& run;
  double seconds;
};

/// The JSON of -report.
std::string format_run_report(const RunReport& report);

}  // namespace shardblast
