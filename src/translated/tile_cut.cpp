#include "translated/tile_cut.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "search/deal.hpp"

namespace shardblast {
namespace {

struct Prospect {
  std::span<const TileHit> hits;
  RankKey sure;
  std::uint64_t hope;  ///< as RankKey::badness()
};

RankKey key_of(const TileHit& hit) { return {hit.evalue, hit.region.score, hit.record}; }

/// How far apart tiles may lie, on a protein or on DNA, for sum statistics to join their HSPs.
std::uint64_t reach_of(const TranslatedScoring& scoring, bool has_introns) {
  if (scoring.linking == Linking::kEven) return UINT64_MAX / 2;
  return scoring.linking == Linking::kUneven && has_introns ? scoring.longest_intron : 0;
}

/// Visits each run of hits whose tiles are within reach, one after another, on a strand of one sequence.
void for_each_chain(std::span<const TileHit*> hits, FrameRange Region::* side, std::uint64_t reach,
                    const std::function<void(std::span<const TileHit*>)>& visit) {
  const auto place = [&](const TileHit* hit) {
    return std::pair((hit->region.*side).frame < 0, (hit->region.*side).begin);
  };
  std::ranges::sort(hits, {}, place);
  while (!hits.empty()) {
    const bool is_reverse = place(hits.front()).first;
    std::size_t size = 0;
    for (std::uint64_t end = place(hits.front()).second;
         size < hits.size() && place(hits[size]) <= std::pair(is_reverse, end); ++size) {
      end = std::max(end, (hits[size]->region.*side).end + reach);
    }
    visit(hits.first(size));
    hits = hits.subspan(size);
  }
}

Prospect prospect_of(std::span<const TileHit> hits, const TranslatedScoring& scoring) {
  const TileHit& best = *std::ranges::min_element(hits, {}, key_of);
  Prospect prospect{hits, key_of(best), key_of(best).badness()};
  if (hits.size() == 1) return prospect;
  std::vector<const TileHit*> all;
  std::uint64_t frame_residues = best.frame_residues;
  for (const TileHit& hit : hits) {
    all.push_back(&hit);
    frame_residues = std::min(frame_residues, hit.frame_residues);
  }
  std::int64_t most = 0;
  const std::uint64_t subject_reach = reach_of(scoring, scoring.translates_subject);
  const std::uint64_t query_reach = reach_of(scoring, !scoring.translates_subject);
  for_each_chain(all, &Region::subject, subject_reach, [&](std::span<const TileHit*> along_subject) {
    for_each_chain(along_subject, &Region::query, query_reach, [&](std::span<const TileHit*> chain) {
      std::int64_t sum = 0;
      for (const TileHit* hit : chain) sum += hit->region.score;
      most = std::max(most, sum);
    });
  });
  if (most > best.region.score) {
    const double evalue = scoring.evalue(static_cast<double>(most), frame_residues, best.record_length);
    prospect.hope = std::min(prospect.hope, RankKey(evalue, most, best.record).badness());
  }
  return prospect;
}

/// Surest first. They point into `hits`.
std::vector<Prospect> prospects_of(std::span<TileHit> hits, const TranslatedScoring& scoring) {
  std::vector<Prospect> prospects;
  for (const std::span<TileHit> pair : group_by_pair(hits)) prospects.push_back(prospect_of(pair, scoring));
  std::ranges::sort(prospects, {}, &Prospect::sure);
  return prospects;
}

void append(std::vector<TileHit>& list, std::span<const TileHit> hits) {
  list.insert(list.end(), hits.begin(), hits.end());
}

}  // namespace

std::vector<std::span<TileHit>> group_by_pair(std::span<TileHit> hits) {
  std::ranges::sort(hits, {}, [](const TileHit& hit) {
    const Region& region = hit.region;
    return std::tuple(hit.number, hit.record, region.query.frame, region.subject.frame, region.query.begin,
                      region.subject.begin);
  });
  std::vector<std::span<TileHit>> pairs;
  for (std::size_t first = 0, at = 1; at <= hits.size(); ++at) {
    if (at < hits.size() && hits[at].number == hits[first].number && hits[at].record == hits[first].record)
      continue;
    pairs.push_back(hits.subspan(first, at - first));
    first = at;
  }
  return pairs;
}

void TileCut::prune(std::optional<std::uint64_t> unfinished) {
  tbb::parallel_for(std::size_t{0}, own_.size(), [&](std::size_t query) {
    if (own_[query].size() <= 2 * std::max(k_, pruned_sizes_[query])) return;
    const std::vector<Prospect> prospects = prospects_of(own_[query], scoring_);
    std::vector<TileHit> kept;
    for (std::size_t at = 0; at < prospects.size(); ++at) {
      const Prospect& prospect = prospects[at];
      if (at < k_ || prospect.hope < prospects[k_ - 1].sure.badness() ||
          prospect.sure.ordinal() == unfinished)
        append(kept, prospect.hits);
    }
    own_[query] = std::move(kept);
    pruned_sizes_[query] = own_[query].size();
  });
}

std::vector<TileHit> TileCut::finish(World& world, Merger& merger, StageCounts& survivors) {
  const std::size_t queries = own_.size();
  for (const TileHit& hit : deal_pairs(world, std::move(spanning_), queries)) own_[hit.number].push_back(hit);

  std::vector<std::vector<Prospect>> prospects(queries);
  std::vector<std::vector<RankKey>> surest(queries);
  tbb::parallel_for(std::size_t{0}, queries, [&](std::size_t query) {
    prospects[query] = prospects_of(own_[query], scoring_);
    for (const Prospect& prospect : prospects[query]) surest[query].push_back(prospect.sure);
  });
  merger.keep_best(surest, k_, std::identity{});
  std::vector<std::uint64_t> last(queries);
  for (std::size_t query = 0; query < queries; ++query)
    last[query] = surest[query].empty() ? 0 : surest[query].back().badness();
  world.max(last);

  std::vector<TileHit> kept;
  for (std::size_t query = 0; query < queries; ++query) {
    for (std::size_t at = 0; at < prospects[query].size(); ++at) {
      if (at >= surest[query].size() && prospects[query][at].hope >= last[query]) continue;
      append(kept, prospects[query][at].hits);
      ++survivors.first_merge;
    }
    own_[query] = {};
  }
  return deal_pairs(world, std::move(kept), queries);
}

}  // namespace shardblast
