#pragma once

#include <map>
#include <string>

#include "database/hdf5/index.hpp"
#include "search/run_record.hpp"

namespace shardblast {

struct RunReport {
  std::string program;
  const std::map<std::string, std::string>& options;
  const Index& database;
  const RunRecord& run;
  double seconds;
};

/// The JSON of -report.
std::string format_run_report(const RunReport& report);

}  // namespace shardblast
