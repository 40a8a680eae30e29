#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/flags/filter_flags.hpp"
#include "cli/flags/flags.hpp"
#include "database/database.hpp"
#include "database/names/taxonomy.hpp"
#include "output/format.hpp"
#include "query/reader.hpp"
#include "settings/settings.hpp"

namespace shardblast::cli {

struct SearchRequest {
  std::string query;
  std::optional<std::string> database;
  std::optional<std::string> subject;
  std::string out;
  std::string outfmt;
  std::optional<std::uint32_t> max_target_seqs;  ///< open_format() settles these three
  std::optional<std::uint32_t> num_descriptions;
  std::optional<std::uint32_t> num_alignments;
  std::uint32_t line_length = 0;
  std::vector<std::string> notes;  ///< about flags that have no effect
  std::optional<std::string> report;
  std::optional<std::string> checkpoint;
  FilterRequest filter;
  std::shared_ptr<const TaxonNames> taxon_names;  ///< on rank 0, if a column needs them
  QueryPart part;
  double progress_seconds = 0;
  SearchOptions options;
  RunOptions run;
};

/// The flags of the request's program. They write into it.
std::vector<FlagGroup> search_flags(SearchRequest& request);

/// Counts a short task's own defaults as given, so that a report shows them and a checkpoint compares them.
void record_task_defaults(ParsedFlags& flags, const Settings& settings);

FlagGroup output_flags(SearchRequest& request);

/// The Format that the flags ask for. Sets the options that depend on it, and tells the request's notes.
std::unique_ptr<Format> open_format(SearchRequest& request, const Database& database, const Notify& notify);

/// Adds the flags of BLAST+ that `groups` lacks: each gives a note or an error.
void add_other_blast_flags(std::vector<FlagGroup>& groups, SearchRequest& request);

/// Those that never change the result.
FlagGroup run_flags(SearchRequest& request);

}  // namespace shardblast::cli
