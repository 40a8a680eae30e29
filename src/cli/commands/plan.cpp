// plan: how many GPUs a search needs, and about how long it takes.
#include <algorithm>

#include "cli/commands/commands.hpp"
#include "database/database.hpp"
#include "output/numbers.hpp"
#include "query/reader.hpp"
#include "search/engine.hpp"
#include "search/job_model.hpp"

namespace shardblast::cli {
namespace {

struct PlanRequest {
  Queries queries;
  SearchOptions options;
  std::optional<std::string> database;
  JobSize size;
};

FlagGroup plan_flags(PlanRequest& request) {
  const auto take_program = [&](const Value& value) {
    const auto* program = std::ranges::find(kPrograms, value.text, &ProgramTraits::name);
    if (program == kPrograms.end()) value.reject("blastp, blastn, blastx, tblastn or tblastx");
    request.options.program = program->program;
  };
  const auto take_rate = [&](const Value& value) {
    if (value.size() == 0) value.reject("a size above 0");
    request.size.read_rate = static_cast<double>(value.size());
  };
  return {"The search",
          {{"program", "NAME", "blastp, blastn, blastx, tblastn or tblastx", take_program, "blastp"},
           {"task", "NAME", "as for that program", text_into(request.options.task)},
           {"query", "FILE", "the queries", text_into(request.queries.file), "-"},
           {"db", "\"NAME...\"", "the database", text_into(request.database)},
           {"gpu_memory", "SIZE", "what a search may use of each GPU",
            [&](const Value& value) { request.size.gpu_bytes = value.size(); }, "77G"},
           {"read_rate", "SIZE", "what the file system gives each rank in a second", take_rate, "2G"}}};
}

Totals count_queries(const Queries& queries, const Settings& settings) {
  QueryReader reader(queries, 0, settings);
  Totals totals;
  for (QueryBatch batch; !(batch = reader.next(1 << 20, 1 << 14)).empty();) {
    totals.records += batch.size();
    for (const Query& query : batch) totals.letters += query.letters.size();
  }
  if (totals.letters == 0) fail(Fault::kInput, "{} holds no queries", queries.file.string());
  return totals;
}

}  // namespace

void run_plan(Arguments arguments) {
  constexpr std::uint64_t kMostGpus = 1024;
  constexpr double kLeastEfficiency = 0.25;
  PlanRequest request;
  const ParsedFlags flags =
      parse_flags("plan -query FILE -db NAME [-program NAME] [OPTIONS]", {plan_flags(request)}, arguments);
  if (flags.answer) return print(*flags.answer);
  if (!request.database) fail(Fault::kInput, "plan needs -db");
  const Settings settings = resolve(request.options);
  const Database database(*request.database, settings.traits().subjects, tell);
  require_suitable(settings, database);
  JobSize& size = request.size;
  size.database = {database.index().records(), database.index().letters()};
  size.queries = count_queries(request.queries, settings);

  std::string text = fmt::format(
      "queries: {}, with {} letters\ndatabase: {} sequences, with {} letters\nGPUs that hold it: {}\n\n"
      "An estimate, for H100s with 16 cores each. It comes from measurements on one, and the density of hits "
      "can change it severalfold.\n\n"
      "{:>6} {:>10} {:>11}  shard\n",
      with_commas(size.queries.records), with_commas(size.queries.letters),
      with_commas(size.database.records), with_commas(size.database.letters), gpus_to_hold(settings, size),
      "GPUs", "seconds", "efficiency");
  for (std::uint64_t gpus = 1; gpus <= kMostGpus; gpus *= 2) {
    const JobEstimate job = estimate_job(settings, size, gpus);
    text += fmt::format("{:>6} {:>10.1f} {:>10.0f}%  {}\n", gpus, job.seconds(), 100 * job.efficiency(),
                        job.is_resident ? "resident" : "streamed");
    if (job.efficiency() < kLeastEfficiency) break;
  }
  print(text);
}

}  // namespace shardblast::cli
