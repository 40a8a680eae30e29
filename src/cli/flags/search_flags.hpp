#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/flags/filter_flags.hpp"
#include "cli/flags/flags.hpp"
#include "settings/settings.hpp"
#include "shardblast/searcher.hpp"

namespace shardblast::cli {

struct SearchRequest {
  Queries queries;
  std::optional<std::string> database;
  std::optional<std::string> subject;
  std::optional<Range> subject_loc;
  std::string out;
  FormatOptions format;
  std::optional<std::uint32_t> max_target_seqs;  ///< settle_counts() settles these three
  std::optional<std::uint32_t> num_descriptions;
  std::optional<std::uint32_t> num_alignments;
  std::vector<std::string> notes;  ///< about flags that have no effect
  std::optional<std::string> report;
  std::optional<std::string> checkpoint;
  std::optional<std::string> server;
  FilterRequest filter;
  double progress_seconds = 0;
  SearchOptions options;
  RunOptions run;
};

/// The flags of the request's program. They write into it.
std::vector<FlagGroup> search_flags(SearchRequest& request);

/// Counts a short task's own defaults as given, so that a report shows them and a checkpoint compares them.
void record_task_defaults(ParsedFlags& flags, const Settings& settings);

FlagGroup output_flags(SearchRequest& request);

/// Sets how many subjects the search keeps and the format shows, by BLAST+'s rules.
void settle_counts(SearchRequest& request);

/// Adds the flags of BLAST+ that `groups` lacks: each gives a note or an error.
void add_other_blast_flags(std::vector<FlagGroup>& groups, SearchRequest& request);

/// Those that never change the result.
FlagGroup run_flags(SearchRequest& request);

}  // namespace shardblast::cli
