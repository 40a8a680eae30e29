// The flags that restrict a search to some taxa or sequences.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cli/flags/flags.hpp"
#include "cluster/world.hpp"
#include "database/database.hpp"

namespace shardblast::cli {

struct FilterRequest {
  /// The one flag, such as -taxids, that says what to keep.
  std::optional<Value> flag;
  std::optional<std::filesystem::path> taxonomy;
  bool no_taxid_expansion = false;

  /// The list that the flag names, if it names one.
  [[nodiscard]] std::optional<std::filesystem::path> file() const;
};

FlagGroup filter_flags(FilterRequest& request);

/// On all ranks together. Rank 0 reads the lists, and each rank filters a share of the chunks.
void apply_filter(World& world, const FilterRequest& request, Database& database);

}  // namespace shardblast::cli
