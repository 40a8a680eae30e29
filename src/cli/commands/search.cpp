#include <tbb/scalable_allocator.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "cli/commands/commands.hpp"
#include "cli/failure.hpp"
#include "cli/flags/profile_flags.hpp"
#include "cli/overwrite_guard.hpp"
#include "cli/progress.hpp"
#include "cli/result_writer.hpp"
#include "cli/run_report.hpp"
#include "cluster/together.hpp"
#include "kernels/common/stopwatch.hpp"
#include "search/small_search.hpp"
#include "serve/client.hpp"
#include "shardblast/searcher.hpp"
#include "support/host_memory.hpp"

namespace shardblast::cli {
namespace {

std::atomic<bool> stop_requested = false;

Subjects subjects_of(const SearchRequest& request, const World& world) {
  if (request.database.has_value() == request.subject.has_value())
    fail(Fault::kInput, "give either -db or -subject; -help lists the options");
  if (request.subject == "-" && (request.queries.file == "-" || world.size() > 1))
    fail(Fault::kInput, "-subject can be standard input only for one rank, and with -query FILE");
  return {.name = request.subject.value_or(request.database.value_or("")),
          .molecule = traits_of(request.options.program).subjects,
          .is_file = request.subject.has_value(),
          .lcase_masking = request.options.lcase_masking,
          .db_soft_mask = request.filter.db_soft_mask,
          .db_hard_mask = request.filter.db_hard_mask,
          .subject_loc = request.subject_loc};
}

/// Returns the exit status.
int search(World& world, SearchRequest& request, const ParsedFlags& flags, const Subjects& subjects) {
  const Stopwatch watch;
  Progress progress(request.progress_seconds);
  request.run.notify = [&](std::string_view message) {
    progress.clear();
    tell(message);
  };
  limit_allocator_cache(world, request.run);
  Searcher searcher(world, subjects, request.run);
  if (world.is_root()) std::ranges::for_each(searcher.remarks(), remark);

  const DatabaseFacts database = searcher.database();
  ResultWriter writer(request, flags, database, progress);
  const Control control{
      .on_progress = [&](const SearchProgress& now) { progress.update(now.share, now.query_letters); },
      .should_stop = [] { return stop_requested.load(); },
      .on_failure =
          [&] {
            if (world.size() > 1) report_failure(&world);
          }};
  const RunRecord run = searcher.search(request.queries, request.options, request.format, writer, control);
  if (run.stopped && world.is_root()) {
    request.run.notify(
        request.checkpoint
            ? "stopped by SIGUSR1; the same command goes on from the checkpoint"
            : "stopped by SIGUSR1; the result is incomplete, and with -checkpoint it could be resumed");
  }
  if (std::optional<Output>& report = writer.report()) {
    const std::string program(command_of(request));
    report->write(format_run_report({program, flags.values, database, run, watch.seconds()}));
    report->finish();
  }
  return run.stopped ? kStopped : 0;
}

}  // namespace

void limit_allocator_cache(const World& world, const RunOptions& run) {
  const std::uint64_t bytes = run.host_memory.value_or(host_memory_limit() / world.local_size());
  if (scalable_allocation_mode(TBBMALLOC_SET_SOFT_HEAP_LIMIT, static_cast<std::intptr_t>(bytes / 4 + 1)) !=
      TBBMALLOC_OK)
    fail(Fault::kEngine, "cannot limit the memory allocator");
}

void request_stop(int /*signal*/) { stop_requested = true; }

int run_search_command(SearchRequest request, World& world, Arguments arguments) {
  ParsedFlags flags;
  together(world, [&] {
    flags = parse_flags(fmt::format("{} -query FILE -db NAME [OPTIONS]", command_of(request)),
                        search_flags(request), arguments);
    if (!flags.answer && world.is_root()) refuse_to_overwrite(flags, search_outputs(), {});
  });
  if (flags.answer) {
    if (world.is_root()) print(*flags.answer);
    return 0;
  }
  if (!request.run.num_threads) request.run.num_threads = default_threads();
  request.run.only_search = expect_search(request.queries, request.options);
  if (request.options.profile) {
    request.options.profile->before_writing = [&](const std::filesystem::path& file) {
      refuse_to_overwrite(flags, search_outputs(), {}, {file});
    };
  }
  request.options.filter = request.filter.records;
  request.format.taxonomy = request.filter.taxonomy;
  keep_defaults_of_checkpoint(world, request);
  std::optional<TemporaryFolder> spool_folder;
  std::optional<Subjects> subjects;
  together(world, [&] {
    settle_counts(request);
    record_task_defaults(flags, resolve(request.options));
    if (world.is_root()) std::ranges::for_each(request.notes, tell);
    if (!serve::ask_server(request, flags, world, spool_folder)) subjects = subjects_of(request, world);
  });
  return subjects ? search(world, request, flags, *subjects) : 0;
}

}  // namespace shardblast::cli
