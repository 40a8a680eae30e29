#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <list>
#include <thread>

#include <unistd.h>

#include "cli/commands/building.hpp"
#include "cli/commands/commands.hpp"
#include "cli/failure.hpp"
#include "cluster/together.hpp"
#include "serve/colabfold.hpp"
#include "serve/searches.hpp"
#include "support/temporary_folder.hpp"

namespace shardblast::cli {
namespace {

using serve::JobQueue;
using serve::Jobs;
using serve::Service;

struct ServeRequest {
  SearchRequest common;  ///< for the flags that a search has too
  std::optional<Molecule> molecule;
  std::optional<std::string> listen;
  Service service;
};

FlagGroup only(FlagGroup group, std::string_view names) {
  std::erase_if(group.flags,
                [&](const Flag& flag) { return std::ranges::count(split(names), flag.name) == 0; });
  return group;
}

std::vector<FlagGroup> serve_flags(ServeRequest& request) {
  Service& service = request.service;
  const auto size_into = [](std::uint64_t& target) {
    return [&target](const Value& value) { target = value.size(); };
  };
  return {
      {"Serving",
       {{"db", "\"NAME...\"", "the databases to keep ready, here or in BLASTDB", text_into(service.database)},
        {"dbtype", "prot|nucl", "only this kind, where the name has both", molecule_into(request.molecule)},
        {"listen", "ADDRESS",
         "a socket's path, which only you can use; by default in TMPDIR. Or HOST:PORT, which needs a secret "
         "in "
         "SHARDBLAST_TOKEN; port 0 is any that is free",
         text_into(request.listen)},
        {"max_request", "SIZE", "of a request's queries and list", size_into(service.max_request), "16M"},
        {"max_answer", "SIZE", "of its answer, which waits in TMPDIR", size_into(service.max_answer), "4G"},
        {"max_queue", "N", "the most requests in hand",
         number_into<std::uint32_t>(service.max_queue, 1, 4096), "128"}}},
      only(filter_flags(request.common.filter), "db_soft_mask db_hard_mask taxonomy"),
      only(run_flags(request.common),
           "device merge num_threads batch_letters overlap gpu_memory host_memory gpu_map stage_dir "
           "filter_kernel score_kernel")};
}

/// On all ranks together. A first search loads the database, and shows that the device works. Returns the
/// files that clients must not overwrite.
std::vector<std::filesystem::path> warm_up(World& world, Searcher& searcher, const Service& service) {
  struct Inputs final : Writer {
    std::uint64_t start(const ResultStart& start) override {
      for (const std::filesystem::path& file : start.inputs) files.push_back(absolute(file));
      return 0;
    }
    void write(std::string_view /*text*/) override {}

    std::vector<std::filesystem::path> files;
  } inputs;
  const bool is_protein = searcher.database().molecule == Molecule::kProtein;
  const Queries query = Queries::from_text(
      is_protein ? "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
                 : "AGAGTTTGATCCTGGCTCAGATTGAACGCTGGCGGCAGGCCTAACACATGCAAGTCGAACGG");
  searcher.search(query, {.program = is_protein ? Program::kBlastp : Program::kBlastn},
                  {.outfmt = "6", .taxonomy = service.taxonomy}, inputs, {.on_failure = [&] {
                    if (world.size() > 1) report_failure(&world);
                  }});
  return std::move(inputs.files);
}

/// Only an error that all ranks have thrown leaves them in step.
void end_job_unless_in_step(World& world) {
  try {
    throw;
  } catch (const SharedError&) {
    return;
  } catch (const std::exception&) {
    if (world.size() > 1) report_failure(&world);
  }
}

/// Asks for a stop once none of the jobs is wanted.
class Desertion {
 public:
  explicit Desertion(const Jobs& jobs) : wanted_(jobs.size()) {
    for (const auto& job : jobs) {
      watches_.emplace_back(job->unwanted(), [this] {
        if (--wanted_ == 0) stop_.request_stop();
      });
    }
  }

  [[nodiscard]] std::stop_token token() const { return stop_.get_token(); }

 private:
  std::atomic<std::size_t> wanted_;
  std::stop_source stop_;
  std::list<std::stop_callback<std::function<void()>>> watches_;
};

/// On all ranks together; only rank 0 has jobs.
std::optional<Error> run_scan(World& world, Searcher& searcher, const Jobs& jobs,
                              const SearchOptions& options) {
  const Desertion desertion(jobs);
  std::vector<Participant*> participants;
  for (const auto& job : jobs) {
    job->begin();
    participants.push_back(job.get());
  }
  try {
    SharedSearch::run(searcher, participants, options,
                      {.cancel = desertion.token(), .on_failure = [&] { end_job_unless_in_step(world); }});
    return std::nullopt;
  } catch (const Error& error) {
    end_job_unless_in_step(world);
    return error;
  } catch (const std::exception& error) {
    end_job_unless_in_step(world);
    return Error(Fault::kEngine, error.what());
  }
}

/// The database is held open, but not all in memory, so files that were written over would mix old and new.
bool refuse_if_changed(const Service& service, const Jobs& jobs) {
  if (jobs.empty() || serve::stamp_inputs(service.files) == service.files_stamp) return false;
  const Error error(Fault::kDatabase,
                    fmt::format("the files of the server's database {} have changed; restart the server",
                                service.database));
  for (const auto& job : jobs) job->refuse(error);
  return true;
}

/// On rank 0.
Jobs await_jobs(const Service& service, JobQueue& queue, const serve::ColabFold& colabfold) {
  constexpr std::chrono::seconds kBetweenSweeps(10);
  while (true) {
    colabfold.sweep();
    Jobs jobs = queue.take_next(kBetweenSweeps);
    if (!jobs.empty() && !refuse_if_changed(service, jobs)) return jobs;
  }
}

[[noreturn]] void run_jobs(World& world, Searcher& searcher, const Service& service, JobQueue& queue,
                           const serve::ColabFold& colabfold) {
  while (true) {
    const Jobs jobs = world.is_root() ? await_jobs(service, queue, colabfold) : Jobs();
    const std::string request = world.broadcast(jobs.empty() ? "" : jobs.front()->without_queries());
    const std::optional<Error> error =
        run_scan(world, searcher, jobs,
                 jobs.empty() ? serve::read_request(serve::split_fields(request), service.taxonomy).options
                              : jobs.front()->options());
    if (!refuse_if_changed(service, jobs) && error) {
      if (jobs.size() == 1) jobs.front()->refuse(*error);
      if (jobs.size() > 1) queue.retry_apart(jobs);
    }
    for (const auto& job : jobs) {
      if (!error || !job->is_wanted()) job->conclude();
    }
    // A server whose GPU is lost should end, not fail every request.
    if (error && error->fault() == Fault::kEngine) warm_up(world, searcher, service);
  }
}

void answer_clients(serve::HttpServer& http, const Service& service, JobQueue& queue,
                    const serve::ColabFold& colabfold) {
  // For those that are refused, poll a ticket, or have gone silent.
  constexpr std::size_t kOtherConnections = 512;
  try {
    http.run(service.max_queue + kOtherConnections, service.max_request, [&](const serve::Call& call) {
      if (call.method == "GET" && call.path == "/info") return serve::describe_service(service, queue);
      if (call.method == "POST" && call.path == "/search") return serve::answer_search(call, service, queue);
      return colabfold.answer(call);
    });
  } catch (const std::exception&) {
    queue.close(std::current_exception());
  }
}

}  // namespace

int run_serve(World& world, Arguments arguments) {
  ServeRequest request;
  Service& service = request.service;
  ParsedFlags flags;
  std::optional<serve::HttpServer> http;
  together(world, [&] {
    flags = parse_flags("serve -db NAME [OPTIONS]", serve_flags(request), arguments);
    if (flags.answer || !world.is_root()) return;
    if (service.database.empty()) fail(Fault::kInput, "serve needs -db; -help lists the options");
    service.stamp = serve::stamp_database(Finder().find(service.database, request.molecule));
    http.emplace(serve::parse_address(
        request.listen.value_or(temporary_directory() / fmt::format("shardblast-{}.socket", ::geteuid()))));
  });
  if (flags.answer) {
    if (world.is_root()) print(*flags.answer);
    return 0;
  }

  const FilterRequest& filter = request.common.filter;
  RunOptions& run = request.common.run;
  run.notify = tell;
  limit_allocator_cache(world, run);
  Searcher searcher(world,
                    {.name = service.database,
                     .molecule = request.molecule,
                     .db_soft_mask = filter.db_soft_mask,
                     .db_hard_mask = filter.db_hard_mask},
                    run);
  service.masks = serve::describe_masks(filter);
  service.taxonomy = filter.taxonomy;
  service.files = warm_up(world, searcher, service);
  together(world, [&] {
    if (!http) return;
    service.files_stamp = serve::stamp_inputs(service.files);
    const FoundDatabases found = Finder().find(service.database, request.molecule);
    service.taxonomy_folders =
        filter.taxonomy ? std::vector{*filter.taxonomy} : serve::taxonomy_folders(found);
    if (serve::stamp_database(found) != service.stamp)
      fail(Fault::kDatabase, "{} was rebuilt while it was loaded; start the server again", service.database);
    std::ranges::for_each(searcher.remarks(), remark);
    print(http->address().text() + "\n");
  });

  JobQueue queue(service.max_queue);
  const serve::ColabFold colabfold = serve::make_colabfold(service, queue, tell);
  if (http) std::thread([&] { answer_clients(*http, service, queue, colabfold); }).detach();
  try {
    run_jobs(world, searcher, service, queue, colabfold);
  } catch (const std::exception&) {
    std::_Exit(report_failure(&world));  // the connections' threads still use what unwinding would destroy
  }
}

}  // namespace shardblast::cli
