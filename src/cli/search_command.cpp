#include <tbb/parallel_for.h>

#include "cli/commands.hpp"
#include "cli/search_flags.hpp"
#include "cluster/together.hpp"
#include "kernels/stopwatch.hpp"
#include "report/run_report.hpp"
#include "search/pipeline.hpp"
#include "search/subject_file.hpp"
#include "support/pending_file.hpp"

namespace shardblast::cli {
namespace {

std::unique_ptr<Database> open_database(const SearchRequest& request, const World& world) {
  if (request.database && !request.subject) return std::make_unique<Database>(*request.database);
  if (request.database || !request.subject)
    fail(Fault::kInput, "give either -db or -subject; -help lists the options");
  if (*request.subject == "-" && (request.query == "-" || world.size() > 1)) {
    fail(Fault::kInput, "-subject can be standard input only for one rank, and with -query FILE");
  }
  return open_subject_file(*request.subject, traits_of(request.options.program).subjects,
                           world.is_root() ? Notify(tell) : Notify([](std::string_view) {}));
}

void refuse_to_overwrite_input(const SearchRequest& request, const Database& database) {
  namespace fs = std::filesystem;
  std::vector<fs::path> inputs = database.files();
  inputs.insert(inputs.end(), {request.query, request.subject.value_or("-")});
  std::error_code missing;
  for (const std::string& output : {request.out, request.report.value_or("-")}) {
    for (const fs::path& input : inputs) {
      if (fs::is_regular_file(output, missing) && fs::equivalent(output, input, missing)) {
        fail(Fault::kInput, "{} is an input of this search, and cannot also be its output", output);
      }
    }
  }
  const auto full = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path), missing);
  };
  if (request.report && full(*request.report) == full(request.out) && request.out != "/dev/null") {
    fail(Fault::kInput, "-report and -out cannot both be {}", request.out);
  }
}

void write_results(const Output& out, const Format& format, std::span<const QueryResult> results) {
  std::vector<std::string> texts(results.size());
  tbb::parallel_for(std::size_t{0}, results.size(),
                    [&](std::size_t at) { texts[at] = format.format(results[at]); });
  std::string all;
  for (const std::string& text : texts) all += text;
  out.write(all);
}

}  // namespace

void run_search_command(const ProgramTraits& program, World& world, Arguments arguments) {
  const Stopwatch watch;
  SearchRequest request{.options = {.program = program.program}, .run = {.notify = tell}};
  ParsedFlags flags;
  std::unique_ptr<Format> format;
  std::unique_ptr<Database> database;
  std::optional<Output> out;
  std::optional<Output> report;
  together(world, [&] {
    flags = parse_flags(fmt::format("{} -query FILE -db NAME [OPTIONS]", program.name), search_flags(request),
                        arguments);
    if (flags.answer) return;
    database = open_database(request, world);
    format =
        open_format(request, *database, world.is_root() ? Notify(tell) : Notify([](std::string_view) {}));
    if (!world.is_root()) return;
    refuse_to_overwrite_input(request, *database);
    out.emplace(request.out);
    if (request.report) report.emplace(*request.report);
    out->write(format->header());
  });
  if (flags.answer) {
    if (world.is_root()) print(*flags.answer);
    return;
  }

  const RunRecord run =
      run_search(world, {request.query, *database, request.options, request.run,
                         [&](auto results) { write_results(out.value(), *format, results); }});
  if (out) {
    out->write(format->footer(run.queries));
    out->finish();
  }
  if (report) {
    report->write(format_run_report(
        {std::string(program.name), flags.values, database->index(), run, watch.seconds()}));
    report->finish();
  }
}

}  // namespace shardblast::cli
