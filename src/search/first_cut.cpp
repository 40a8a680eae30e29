#include "search/first_cut.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include "cluster/message.hpp"

namespace shardblast {
namespace {

using Entry = Shortlist::Entry;

/// Where later steps reorder or drop hits, the cut is wide, and the same for every k up to 500.
std::size_t wide_cut(std::size_t k) { return std::max<std::size_t>(1050, 2 * k + 50); }

/// Sends each entry to the rank that is to align its pair. Any rank can read any record, so this evens out
/// hits that crowd in one shard. A query goes to a few ranks only, as each lists its words anew.
std::vector<Entry> deal(World& world, std::vector<Entry> entries, std::size_t queries) {
  const auto ranks = static_cast<std::size_t>(world.size());
  const std::size_t spread = std::min(ranks, std::max<std::size_t>(16, ranks / queries));
  std::vector<std::string> messages(ranks);
  for (const Entry& entry : std::exchange(entries, {})) {
    const std::uint64_t scattered = entry.candidate.ordinal() * 0x9E3779B97F4A7C15 >> 32;
    messages[(entry.query * (spread + 1) + scattered % spread) % ranks] += pack(entry);
  }
  for (const std::string& message : world.exchange(std::move(messages)))
    std::ranges::move(unpack_all<Entry>(message), std::back_inserter(entries));
  return entries;
}

void deal(World& world, CandidateLists& lists) {
  std::vector<Entry> entries;
  for (std::size_t query = 0; query < lists.size(); ++query) {
    for (Candidate& candidate : std::exchange(lists[query], {}))
      entries.push_back({.query = query, .candidate = std::move(candidate)});
  }
  for (Entry& entry : deal(world, std::move(entries), lists.size()))
    lists[entry.query].push_back(std::move(entry.candidate));
}

void cut_across_ranks(CandidateLists& lists, std::size_t k, World& world, Merger& merger) {
  std::vector<std::vector<HitOrder>> surest(lists.size());
  tbb::parallel_for(std::size_t{0}, lists.size(), [&](std::size_t query) {
    std::ranges::sort(lists[query], {}, &Candidate::key);
    for (const Candidate& candidate : lists[query]) surest[query].push_back(candidate.key);
  });
  merger.keep_best(surest, k, std::identity{});
  std::vector<std::uint64_t> last(lists.size());
  for (std::size_t query = 0; query < lists.size(); ++query)
    last[query] = surest[query].empty() ? 0 : surest[query].back().badness();
  world.max(last);
  for (std::size_t query = 0; query < lists.size(); ++query) {
    std::vector<Candidate>& list = lists[query];
    list.erase(std::remove_if(list.begin() + std::ssize(surest[query]), list.end(),
                              [&](const Candidate& other) { return other.hope >= last[query]; }),
               list.end());
  }
}

void add_unmasked(std::vector<Candidate>& candidates, std::vector<Candidate> unmasked) {
  std::ranges::sort(candidates, {}, &Candidate::ordinal);
  const std::size_t masked = candidates.size();
  for (Candidate& other : unmasked) {
    const std::span<Candidate> same = std::ranges::equal_range(std::span(candidates).first(masked),
                                                               other.ordinal(), {}, &Candidate::ordinal);
    if (same.empty()) {
      candidates.push_back({.key = {0, 0, other.ordinal()}, .payload = std::move(other.payload)});
    } else {
      same.front().payload += other.payload;
    }
  }
}

}  // namespace

bool scans_twice(const Settings& settings) {
  return settings.program != Program::kBlastn && settings.soft_masking &&
         (settings.seg || settings.lcase_masking);
}

std::size_t hits_before_culling(const Settings& settings) {
  if (settings.culling_limit == 0) return settings.max_target_seqs;
  // blastn's scan drops what is sure to be culled, and so can keep all the rest.
  return settings.program == Program::kBlastn ? kMostTargetSeqs : wide_cut(settings.max_target_seqs);
}

std::size_t first_cut_size(const Settings& settings) {
  const std::size_t k = settings.max_target_seqs;
  if (settings.program == Program::kBlastn) return hits_before_culling(settings);
  // The hits that go into a profile are already more than those reported.
  if (settings.profile && settings.program == Program::kBlastp) return hits_before_culling(settings);
  // With culling or soft masks, the scan's order says little of the final one.
  const bool may_mask_subjects = settings.program != Program::kBlastn && settings.lcase_masking;
  if (settings.culling_limit > 0 || scans_twice(settings) || may_mask_subjects) return wide_cut(k);
  const bool keys_are_exact =
      settings.program == Program::kBlastp && settings.comp_based_stats == CompositionMode::kOff;
  if (keys_are_exact) return k;
  const bool is_fast = settings.task == Task::kFast && settings.sensitivity != Sensitivity::kExhaustive;
  return is_fast ? k + std::clamp<std::size_t>(k / 4, 8, 50) : wide_cut(k);
}

std::size_t least_of_ranks(World& world, std::size_t value) {
  std::uint64_t complement = ~value;
  world.max({&complement, 1});
  return ~complement;
}

CandidateLists first_cut(Shortlist& shortlist, bool stay, World& world, Merger& merger) {
  if (world.size() > 1) {
    shortlist.keep_queries(least_of_ranks(world, shortlist.queries()));
    for (Entry& entry : deal(world, shortlist.take_shared_parts(), shortlist.queries()))
      shortlist.add_part(entry.query, std::move(entry.candidate), false, entry.masking);
  }
  shortlist.settle();
  const auto cut = [&](Masking masking) {
    CandidateLists lists = shortlist.take(masking);
    if (world.size() == 1) return lists;
    cut_across_ranks(lists, shortlist.rules().k, world, merger);
    if (!stay) deal(world, lists);
    return lists;
  };
  CandidateLists lists = cut(Masking::kMasked);
  if (shortlist.rules().scans_twice) {
    CandidateLists unmasked = cut(Masking::kUnmasked);
    tbb::parallel_for(std::size_t{0}, lists.size(),
                      [&](std::size_t query) { add_unmasked(lists[query], std::move(unmasked[query])); });
  }
  return lists;
}

}  // namespace shardblast
