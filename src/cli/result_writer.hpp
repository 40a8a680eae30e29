#pragma once

#include <optional>
#include <span>

#include "cli/flags/search_flags.hpp"
#include "database/database.hpp"
#include "output/checkpoint.hpp"
#include "output/format.hpp"

namespace shardblast::cli {

/// On all ranks together. A search that an earlier release began goes on with that release's defaults.
void keep_defaults_of_checkpoint(World& world, SearchRequest& request);

/// Rank 0's way from results to -out, through -checkpoint if there is one.
class ResultWriter {
 public:
  ResultWriter(const SearchRequest& request, const ParsedFlags& flags, const Database& database,
               const Format& format);

  /// Those before it are in the checkpoint.
  [[nodiscard]] std::uint64_t first_query() const { return checkpoint_ ? checkpoint_->next_query() : 0; }
  void write(std::span<const QueryResult> results);
  void finish(std::uint64_t queries_in_file);

 private:
  void open_output();

  const SearchRequest& request_;
  const Format& format_;
  std::optional<Checkpoint> checkpoint_;
  std::optional<Output> out_;
};

}  // namespace shardblast::cli
