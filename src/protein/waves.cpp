#include "protein/waves.hpp"

namespace shardblast {
namespace {

template <class Job, class Run>
auto run_each(std::span<const Job> jobs, const Run& run) {
  std::vector<decltype(run(jobs.front()))> results;
  results.reserve(jobs.size());
  for (const Job& job : jobs) results.push_back(run(job));
  return results;
}

}  // namespace

std::vector<Alignment> run_jobs(std::span<const AnchorJob> jobs) { return run_each(jobs, extend_anchor); }

std::vector<Alignment> run_jobs(std::span<const OptimumJob> jobs) { return run_each(jobs, align_optimally); }

std::vector<AdjustedMatrix> run_jobs(std::span<const MatrixJob> jobs) {
  return run_each(jobs, [](const MatrixJob& job) { return job.adjuster->adjust(job.query, job.subject); });
}

}  // namespace shardblast
