#include <tbb/global_control.h>

#include <atomic>
#include <csignal>

#include "cli/commands/commands.hpp"
#include "cli/failure.hpp"
#include "cli/overwrite_guard.hpp"
#include "cli/progress.hpp"
#include "cli/result_writer.hpp"
#include "cli/run_report.hpp"
#include "cluster/together.hpp"
#include "kernels/common/stopwatch.hpp"

#include "database/subject_file.hpp"
#include "search/pipeline.hpp"

namespace shardblast::cli {
namespace {

std::atomic<bool> stop_requested = false;

Notify root_only(const World& world) {
  return world.is_root() ? Notify(tell) : Notify([](std::string_view) {});
}

std::unique_ptr<Database> open_database(const SearchRequest& request, const World& world) {
  if (request.database && !request.subject) return std::make_unique<Database>(*request.database);
  if (request.database || !request.subject)
    fail(Fault::kInput, "give either -db or -subject; -help lists the options");
  if (*request.subject == "-" && (request.query == "-" || world.size() > 1)) {
    fail(Fault::kInput, "-subject can be standard input only for one rank, and with -query FILE");
  }
  return open_subject_file(*request.subject, traits_of(request.options.program).subjects, root_only(world));
}

RunRecord search(World& world, SearchRequest& request, const Database& database, GpuOpening& gpu,
                 std::optional<ResultWriter>& writer) {
  const Settings settings = resolve(request.options);
  Progress progress(request.progress_seconds);
  request.run.notify = [&](std::string_view message) {
    progress.clear();
    tell(message);
  };
  return run_search(world, {.queries = {request.query, request.part, writer ? writer->first_query() : 0},
                            .database = database,
                            .settings = settings,
                            .run = request.run,
                            .gpu = gpu,
                            .deliver =
                                [&](auto results) {
                                  progress.clear();
                                  writer.value().write(results);
                                },
                            .show_progress = [&](auto done, auto letters) { progress.update(done, letters); },
                            .should_stop = [] { return stop_requested.load(); },
                            .on_failure =
                                [&] {
                                  if (world.size() > 1) report_failure(&world);
                                },
                            .remark = remark});
}

}  // namespace

void request_stop(int /*signal*/) { stop_requested = true; }

int run_search_command(const ProgramTraits& program, World& world, Arguments arguments) {
  const Stopwatch watch;
  SearchRequest request{.options = {.program = program.program}, .run = {.notify = tell}};
  ParsedFlags flags;
  std::unique_ptr<Format> format;
  std::unique_ptr<Database> database;
  std::optional<ResultWriter> writer;
  std::optional<Output> report;
  together(world, [&] {
    flags = parse_flags(fmt::format("{} -query FILE -db NAME [OPTIONS]", program.name), search_flags(request),
                        arguments);
    if (flags.answer) return;
    check(request.run);
    if (world.is_root()) refuse_to_overwrite(flags, {"out", "report"}, {});
  });
  if (flags.answer) {
    if (world.is_root()) print(*flags.answer);
    return 0;
  }
  if (!request.run.num_threads) request.run.num_threads = default_threads();
  std::optional<tbb::global_control> threads;
  if (request.run.num_threads)
    threads.emplace(tbb::global_control::max_allowed_parallelism, *request.run.num_threads);
  GpuOpening gpu(world, request.run);
  keep_defaults_of_checkpoint(world, request);
  together(world, [&] {
    record_task_defaults(flags, resolve(request.options));
    database = open_database(request, world);
  });
  apply_filter(world, request.filter, *database);
  together(world, [&] {
    if (world.is_root() && request.outfmt.find("sciname") != std::string::npos)
      request.taxon_names = std::make_shared<TaxonNames>(request.filter.taxonomy, *database, tell);
    format = open_format(request, *database, root_only(world));
    if (!world.is_root()) return;
    writer.emplace(request, flags, *database, *format);
    if (request.report) report.emplace(*request.report);
  });

  const RunRecord run = search(world, request, *database, gpu, writer);
  if (writer && run.stopped) {
    tell(request.checkpoint
             ? "stopped by SIGUSR1; the same command goes on from the checkpoint"
             : "stopped by SIGUSR1; the result is incomplete, and with -checkpoint it could be resumed");
  } else if (writer) {
    writer->finish(run.queries_in_file);
  }
  if (report) {
    report->write(format_run_report(
        {std::string(program.name), flags.values, database->index(), run, watch.seconds()}));
    report->finish();
  }
  return run.stopped ? kStopped : 0;
}

}  // namespace shardblast::cli
