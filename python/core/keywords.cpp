#include "python/core/keywords.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/commands/commands.hpp"
#include "cli/flags/profile_flags.hpp"
#include "cli/overwrite_guard.hpp"

namespace shardblast {

// The flags' help asks the program for this.
std::string_view cli::link_name() { return ""; }

namespace python {
namespace {

namespace fs = std::filesystem;
using cli::Flag;
using cli::FlagGroup;

bool is_among(const Flag& flag, std::string_view names) {
  return std::ranges::count(split(names), flag.name) > 0;
}

bool is_among(const Flag& flag, const FlagGroup& group) {
  return std::ranges::count(group.flags, flag.name, &Flag::name) > 0;
}

std::vector<FlagGroup> without(std::vector<FlagGroup> groups, const auto& is_dropped) {
  for (FlagGroup& group : groups) std::erase_if(group.flags, is_dropped);
  std::erase_if(groups, [](const FlagGroup& group) { return group.flags.empty(); });
  return groups;
}

void guard_inputs(cli::SearchRequest& request, const cli::ParsedFlags& flags, std::vector<fs::path> inputs) {
  if (!request.queries.text) inputs.push_back(request.queries.file);
  cli::refuse_to_overwrite(flags, cli::search_outputs(), inputs);
  if (!request.options.profile) return;
  request.options.profile->before_writing = [flags, inputs](const fs::path& file) {
    cli::refuse_to_overwrite(flags, cli::search_outputs(), inputs, {file});
  };
}

}  // namespace

cli::SearchRequest request_of(std::string_view command) {
  if (command == "psiblast") return cli::psiblast_request();
  if (command == "msa") return cli::msa_request();
  const auto* program = std::ranges::find(kPrograms, command, &ProgramTraits::name);
  if (program == kPrograms.end()) fail(Fault::kInput, "there is no program '{}'", command);
  return {.options = {.program = program->program}};
}

std::vector<FlagGroup> opening_flags(cli::SearchRequest& request) {
  return without({cli::run_flags(request), cli::filter_flags(request.filter)}, [](const Flag& flag) {
    return !is_among(flag,
                     "device num_threads batch_letters overlap gpu_memory host_memory gpu_map stage_dir "
                     "filter_kernel score_kernel db_soft_mask db_hard_mask");
  });
}

std::vector<FlagGroup> searching_flags(cli::SearchRequest& request, Answer answer) {
  const FlagGroup running = cli::run_flags(request);
  const FlagGroup formatting = cli::output_flags(request);
  const bool writes_alignments = cli::command_of(request) == "msa";
  return without(cli::search_flags(request), [&](const Flag& flag) {
    return is_among(flag, "query db subject subject_loc report hits db_soft_mask db_hard_mask") ||
           is_among(flag, running) || (flag.name == "out" && !writes_alignments) ||
           (answer == Answer::kObjects && is_among(flag, formatting));
  });
}

void take_search_keywords(cli::SearchRequest& request, Answer answer, const Keywords& keywords,
                          const std::vector<fs::path>& database_files) {
  request.out = "-";
  request.format.outfmt = "6";  // objects are counted as a table's rows are
  const cli::ParsedFlags flags = cli::take_flags(searching_flags(request, answer), keywords);
  if (request.queries.file == "-") fail(Fault::kInput, "{} needs queries", cli::command_of(request));
  request.options.filter = request.filter.records;
  request.format.taxonomy = request.filter.taxonomy;
  cli::settle_counts(request);
  const bool saves_profiles = flags.files.contains("out_pssm") || flags.files.contains("out_ascii_pssm");
  guard_inputs(request, flags, saves_profiles ? database_files : std::vector<fs::path>());
}

}  // namespace python
}  // namespace shardblast
