#include "search/first_cut.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <utility>

#include "cluster/message.hpp"
#include "cluster/together.hpp"

namespace shardblast {
namespace {

using Entry = Shortlist::Entry;

/// Where later steps reorder or drop hits, the cut is wide, and the same for every k up to 500.
std::size_t wide_cut(std::size_t k) { return std::max<std::size_t>(1050, 2 * k + 50); }

/// Brings together the parts of a pair whose record lies on several ranks.
std::vector<Entry> meet(World& world, std::vector<Entry> entries) {
  std::map<int, std::string> messages;
  for (const Entry& entry : std::exchange(entries, {})) {
    const std::uint64_t scattered = entry.candidate.ordinal() * 0x9E3779B97F4A7C15 >> 32;
    messages[static_cast<int>((entry.query + scattered) % static_cast<std::uint64_t>(world.size()))] +=
        pack(entry);
  }
  std::vector<Parcel> parcels;
  parcels.reserve(messages.size());
  for (auto& [rank, bytes] : messages) parcels.push_back({.to = rank, .bytes = std::move(bytes)});
  for (const Parcel& parcel : world.route(std::move(parcels)))
    std::ranges::move(unpack_all<Entry>(parcel.bytes), std::back_inserter(entries));
  return entries;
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
  if (settings.best_hit) return wide_cut(settings.max_target_seqs);
  if (settings.culling_limit == 0) return settings.max_target_seqs;
  // blastn's scan drops what is sure to be culled, and so can keep all the rest.
  return settings.program == Program::kBlastn ? kMostTargetSeqs : wide_cut(settings.max_target_seqs);
}

std::size_t first_cut_size(const Settings& settings) {
  const std::size_t k = settings.max_target_seqs;
  if (settings.program == Program::kBlastn || settings.best_hit) return hits_before_culling(settings);
  // The hits that go into a profile are already more than those reported.
  if (settings.profile && settings.program == Program::kBlastp) return hits_before_culling(settings);
  // With culling or soft masks, the scan's order says little of the final one.
  if (settings.culling_limit > 0 || scans_twice(settings) || settings.subjects_have_masks) return wide_cut(k);
  const bool keys_are_exact = settings.program == Program::kBlastp && !settings.ungapped &&
                              settings.comp_based_stats == CompositionMode::kOff;
  if (keys_are_exact) return k;
  const bool is_fast = settings.task == Task::kFast && settings.sensitivity != Sensitivity::kExhaustive;
  return is_fast ? k + std::clamp<std::size_t>(k / 4, 8, 50) : wide_cut(k);
}

CandidateLists first_cut(Shortlist& shortlist, World& world, Merger& merger) {
  if (world.size() > 1) {
    shortlist.keep_queries(world.least(shortlist.queries()));
    for (Entry& entry : meet(world, shortlist.take_shared_parts()))
      shortlist.add_part(entry.query, std::move(entry.candidate), false, entry.masking);
  }
  together(world, [&] { shortlist.settle(); });
  const auto cut = [&](Masking masking) {
    CandidateLists lists = shortlist.take(masking);
    if (world.size() == 1) return lists;
    cut_across_ranks(lists, shortlist.rules().k, world, merger);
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
