// The flags that restrict a search to some taxa or sequences.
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
};

FlagGroup filter_flags(FilterRequest& request);

}  // namespace shardblast::cli
