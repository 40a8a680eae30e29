// Where the protein rounds' jobs run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/protein_align/contract.hpp"

namespace shardblast {

using kernels::ProteinJobs;

/// Shares so many pairs out among the threads, in groups that go through the rounds together.
/// `share_of(pair)` is how much of a group on a GPU it fills.
void for_each_group(std::size_t pairs, kernels::Backend& backend,
                    const std::function<double(std::size_t)>& share_of,
                    const std::function<void(std::size_t first, std::size_t count, ProteinJobs&)>& align);

/// A job that a round has added, for one of its starts.
struct Asked {
  std::size_t start;
  std::uint32_t result;
};

/// In each wave, a round's ask(jobs, most) adds the job that it needs next, and up to `most` - 1 that it may
/// need after that; it returns false when the round is over. Its take(jobs) then uses the results in order,
/// for as long as they are the ones that it needs.
template <class Round>
void run_in_waves(std::span<Round> rounds, ProteinJobs& jobs) {
  constexpr std::size_t kMostGuesses = 1024;
  std::vector<Round*> open(rounds.size());
  std::ranges::transform(rounds, open.begin(), [](Round& round) { return &round; });
  for (std::size_t most = 1; !open.empty();
       most = jobs.likes_large_waves() ? std::min(6 * most, kMostGuesses) : 1) {
    std::erase_if(open, [&](Round* round) { return !round->ask(jobs, most); });
    jobs.finish();
    for (Round* round : open) round->take(jobs);
    jobs.clear();
  }
}

}  // namespace shardblast
