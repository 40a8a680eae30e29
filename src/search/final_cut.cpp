#include "search/final_cut.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <iterator>

#include "cluster/message.hpp"
#include "cluster/together.hpp"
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

/// Who gets each of the next queries.
struct Owners {
  std::vector<int> ranks;
  bool fit_as_text;
};

/// As many queries as one rank has room for, in runs of about equal bytes.
Owners choose_owners(Lists lists, std::span<const Query> queries, const AlignRoom& room, World& world) {
  constexpr std::uint64_t kUnit = 256;
  constexpr std::uint64_t kTextPerByte = 16;  // in the longest format
  std::vector<std::uint32_t> units;
  for (const auto& list : lists)
    units.push_back(static_cast<std::uint32_t>(divide_up(bytes_of(list), kUnit)));
  world.sum(units);
  together(world, [&] {
    if (world.is_root()) require_room_for_query(units.front() * kUnit, room.for_one_query);
  });
  const auto bytes_at = [&](std::size_t at) {
    return units[at] * kUnit + 64 + (queries[at].title.size() + queries[at].letters.size()) / 8;
  };
  const bool fit_as_text = bytes_at(0) <= room.for_text / kTextPerByte;
  const std::uint64_t most =
      fit_as_text ? std::min(room.for_hits, room.for_text / kTextPerByte) : room.for_hits;
  std::size_t count = 1;
  std::uint64_t total = bytes_at(0);
  while (count < units.size() && total + bytes_at(count) <= most) total += bytes_at(count++);

  Owners owners{std::vector<int>(count), fit_as_text};
  for (std::uint64_t at = 0, before = 0; at < count && fit_as_text; before += bytes_at(at++))
    owners.ranks[at] = static_cast<int>(before * static_cast<std::uint64_t>(world.size()) / total);
  return owners;
}

void send_to_owners(Lists lists, std::span<const int> owners, World& world) {
  std::vector<Parcel> parcels;
  for (std::uint64_t query = 0; query < owners.size(); ++query) {
    if (owners[query] == world.rank() || lists[query].empty()) continue;
    if (parcels.empty() || parcels.back().to != owners[query]) parcels.push_back({.to = owners[query]});
    for (Candidate& hit : std::exchange(lists[query], {}))
      parcels.back().bytes += pack(Shortlist::Entry{.query = query, .candidate = std::move(hit)});
  }
  for (Parcel& parcel : world.route(std::move(parcels))) {
    for (Shortlist::Entry& entry : unpack_all<Shortlist::Entry>(std::exchange(parcel.bytes, {})))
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

FinalHits final_cut(Batch& batch, const Settings& settings, const AlignRoom& room, World& world,
                    Merger& merger, StepCounts& survivors) {
  const std::size_t end = world.least(batch.aligned);
  const Lists fresh = std::span(batch.lists).subspan(batch.cut, end - batch.cut);
  batch.cut = end;
  survivors.align += count_of(fresh);
  if (world.size() > 1) cut_across_ranks(fresh, hits_before_culling(settings), merger);
  survivors.second_merge += count_of(fresh);

  const Lists lists = std::span(batch.lists).subspan(batch.written, end - batch.written);
  const std::span<Query> queries = std::span(batch.queries).subspan(batch.written);
  // Ranks that are alone in their groups still share a writer.
  const Owners owners = world.size() > 1 || room.for_text > 0 ? choose_owners(lists, queries, room, world)
                                                              : Owners{std::vector<int>(lists.size()), false};
  if (world.size() > 1) send_to_owners(lists, owners.ranks, world);
  const auto own = std::ranges::equal_range(owners.ranks, world.rank());
  const auto first = static_cast<std::size_t>(own.begin() - owners.ranks.begin());
  FinalHits results{std::vector<QueryHits>(own.size()), owners.fit_as_text};
  tbb::parallel_for(std::size_t{0}, own.size(), [&](std::size_t at) {
    results.queries[at] = {std::move(queries[first + at]), std::move(lists[first + at])};
    limit_hits(results.queries[at], settings);
  });
  batch.written += owners.ranks.size();
  return results;
}

}  // namespace shardblast
