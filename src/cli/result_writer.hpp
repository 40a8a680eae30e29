#pragma once

#include <optional>
#include <string>

#include "cli/document_files.hpp"
#include "cli/flags/search_flags.hpp"
#include "cli/progress.hpp"
#include "cluster/world.hpp"
#include "output/checkpoint.hpp"
#include "shardblast/searcher.hpp"

namespace shardblast::cli {

/// On all ranks together. A search that an earlier release began goes on with that release's defaults.
void keep_defaults_of_checkpoint(World& world, SearchRequest& request);

/// Rank 0's way from results to -out, through -checkpoint if there is one.
class ResultWriter final : public Writer {
 public:
  ResultWriter(const SearchRequest& request, const ParsedFlags& flags, const DatabaseFacts& database,
               Progress& progress)
      : request_(request), flags_(flags), database_(database), progress_(progress) {}

  std::uint64_t start(const ResultStart& start) override;
  void write(std::string_view text) override;
  void reached(std::uint64_t next_query) override;
  void finish(std::string_view footer) override;

  /// For -report. It is opened at the start, so that a bad name shows then.
  std::optional<Output>& report() { return report_; }

 private:
  void open_checkpoint(const std::filesystem::path& folder, const ResultStart& start);
  void put(std::string_view text);

  const SearchRequest& request_;
  const ParsedFlags& flags_;
  const DatabaseFacts& database_;
  Progress& progress_;
  std::optional<Checkpoint> checkpoint_;
  std::string header_;  ///< which a checkpoint does not hold
  std::optional<Output> out_;
  std::optional<DocumentFiles> documents_;  ///< which `out_` then only lists
  std::optional<Output> report_;
};

}  // namespace shardblast::cli
