// Where the protein rounds' jobs run. A job is plain data, and its result depends on nothing else.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "align/gapped.hpp"
#include "scoring/composition.hpp"

namespace shardblast {

struct MatrixJob {
  const CompositionAdjuster* adjuster;
  Composition query;
  Composition subject;
};

std::vector<Alignment> run_jobs(std::span<const AnchorJob> jobs);
std::vector<Alignment> run_jobs(std::span<const OptimumJob> jobs);
std::vector<AdjustedMatrix> run_jobs(std::span<const MatrixJob> jobs);

/// Asks each pair for a job, and gives it the result through its take(). Returns the pairs that had one.
template <class Pair, class Ask>
std::vector<Pair*> run_wave(const std::vector<Pair*>& pairs, Ask ask) {
  std::vector<typename std::invoke_result_t<Ask, Pair&>::value_type> jobs;
  std::vector<Pair*> asking;
  jobs.reserve(pairs.size());
  asking.reserve(pairs.size());
  for (Pair* pair : pairs) {
    if (auto job = std::invoke(ask, *pair)) {
      jobs.push_back(*std::move(job));
      asking.push_back(pair);
    }
  }
  auto results = run_jobs(jobs);
  for (std::size_t at = 0; at < asking.size(); ++at) asking[at]->take(std::move(results[at]));
  return asking;
}

}  // namespace shardblast
