// The flags that restrict a search to some taxa, sequences or letters.
#pragma once

#include <filesystem>
#include <optional>

#include "cli/flags/flags.hpp"
#include "shardblast/options.hpp"

namespace shardblast::cli {

struct FilterRequest {
  /// None for the whole database.
  std::optional<RecordFilter> records;
  std::optional<std::filesystem::path> taxonomy;
  std::optional<std::string> db_soft_mask;
  std::optional<std::string> db_hard_mask;
};

FlagGroup filter_flags(FilterRequest& request);

}  // namespace shardblast::cli
