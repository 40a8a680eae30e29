#include "search/final_cut.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <iterator>

#include "cluster/message.hpp"
#include "search/first_cut.hpp"
#include "search/hsp_limits.hpp"

namespace shardblast {
namespace {

using Lists = std::span<std::vector<Candidate>>;

std::uint64_t count_of(Lists lists) {
  std::uint64_t count = 0;
  for (const auto& list : lists) count += list.size();
  return count;
}

void cut_across_ranks(Lists lists, std::size_t k, Merger& merger) {
  CandidateLists own(std::make_move_iterator(lists.begin()), std::make_move_iterator(lists.end()));
  merger.keep_best(own, k, [](const Candidate& hit) { return hit.key; });
  std::ranges::move(own, lists.begin());
}

/// How many of the lists the first rank has room for.
std::size_t count_fitting(Lists lists, const AlignRoom& room, World& world) {
  constexpr std::uint64_t kUnit = 256;
  std::vector<std::uint32_t> units;
  for (const auto& list : lists)
    units.push_back(static_cast<std::uint32_t>(divide_up(bytes_of(list), kUnit)));
  world.sum(units);
  if (world.is_root()) require_room_for_query(units.front() * kUnit, room.for_one_query);
  std::size_t count = 1;
  for (std::uint64_t total = units.front(); count < units.size(); ++count) {
    total += units[count];
    if (total * kUnit > room.for_hits) break;
  }
  return count;
}

void gather(Lists lists, World& world) {
  std::string own;
  for (std::uint64_t query = 0; query < lists.size() && !world.is_root(); ++query) {
    for (Candidate& hit : std::exchange(lists[query], {}))
      own += pack(Shortlist::Entry{.query = query, .candidate = std::move(hit)});
  }
  for (std::string& message : world.gather(std::move(own))) {
    for (Shortlist::Entry& entry : unpack_all<Shortlist::Entry>(std::exchange(message, {})))
      lists[entry.query].push_back(std::move(entry.candidate));
  }
}

void cull(std::vector<Candidate>& packed, const Settings& settings) {
  std::vector<Hit> hits;
  for (const Candidate& hit : std::exchange(packed, {})) hits.push_back(to_hit(hit));
  if (settings.best_hit) keep_best_hits(hits, *settings.best_hit, settings.traits());
  if (settings.culling_limit > 0) cull(hits, settings.culling_limit);
  for (const Hit& hit : hits) packed.push_back(to_candidate(hit));
}

void limit_hits(QueryHits& result, const Settings& settings) {
  if (settings.culling_limit > 0 || settings.best_hit) cull(result.hits, settings);
  keep_best(result.hits, settings.max_target_seqs);
  if (settings.qcov_hsp_perc == 0) return;
  for (Candidate& packed : result.hits) {
    Hit hit = to_hit(packed);
    limit_by_cover(hit.hsps, result.query.letters.size(), settings);
    packed = hit.hsps.empty() ? Candidate() : to_candidate(hit);
  }
  std::erase_if(result.hits, [](const Candidate& hit) { return hit.payload.empty(); });
}

}  // namespace

std::vector<QueryHits> final_cut(Batch& batch, const Settings& settings, const AlignRoom& room, World& world,
                                 Merger& merger, StepCounts& survivors) {
  const std::size_t end = least_of_ranks(world, batch.aligned);
  const Lists fresh = std::span(batch.lists).subspan(batch.cut, end - batch.cut);
  batch.cut = end;
  survivors.align += count_of(fresh);
  if (world.size() > 1) cut_across_ranks(fresh, hits_before_culling(settings), merger);
  survivors.second_merge += count_of(fresh);

  Lists lists = std::span(batch.lists).subspan(batch.written, end - batch.written);
  if (world.size() > 1) {
    lists = lists.first(count_fitting(lists, room, world));
    gather(lists, world);
  }
  std::vector<QueryHits> results(world.is_root() ? lists.size() : 0);
  tbb::parallel_for(std::size_t{0}, results.size(), [&](std::size_t at) {
    results[at] = {std::move(batch.queries[batch.written + at]), std::move(lists[at])};
    limit_hits(results[at], settings);
  });
  batch.written += lists.size();
  return results;
}

}  // namespace shardblast
