#include "nucleotide/best_hits.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "search/hsp_limits.hpp"

namespace shardblast {
namespace {

constexpr std::uint32_t kUsualWithCulling = 32;
constexpr std::size_t kMostRivals = 1024;

}  // namespace

BestHits::BestHits(const Settings& settings, Shortlist& shortlist)
    : shortlist_(shortlist),
      settings_(settings),
      culling_limit_(settings.culling_limit),
      // A few more than are wanted, since some fall short of their bounds.
      usual_count_(culling_limit_ > 0 ? kUsualWithCulling
                                      : settings.max_target_seqs + settings.max_target_seqs / 16 + 3),
      rivals_(culling_limit_ > 0 ? shortlist.queries() : 0) {}

std::int32_t BestHits::least_score(std::uint32_t query) const {
  const std::optional<HitOrder> bar = shortlist_.bar(query);
  return bar ? static_cast<std::int32_t>(bar->score()) : 0;
}

BestHits::Verdict BestHits::judge(const kernels::SeededPair& pair, std::uint64_t ordinal) const {
  if (culling_limit_ > 0)
    return is_culled(pair.query, {pair.query_begin, pair.query_end, pair.bound, ordinal}) ? Verdict::kSkip
                                                                                          : Verdict::kAlign;
  // For one query, E-values fall as scores rise.
  const std::optional<HitOrder> bar = shortlist_.bar(pair.query);
  return bar && std::pair(std::int64_t{pair.bound}, ordinal) < std::pair(bar->score(), bar->ordinal())
             ? Verdict::kSkipTheRest
             : Verdict::kAlign;
}

void BestHits::add(std::uint32_t query, std::span<Hit> hits) {
  if (settings_.subject_best_hsps) {
    for (Hit& hit : hits) limit_hsps(hit.hsps, settings_);
  }
  if (culling_limit_ > 0) drop_culled(query, hits);
  for (Hit& hit : hits) {
    if (!hit.hsps.empty()) shortlist_.add(query, to_candidate(hit));
    hit.hsps = {};
  }
  shortlist_.raise_bar(query);
}

bool BestHits::is_culled(std::uint32_t query, const Cover& cover) const {
  std::uint32_t beaten = 0;
  for (const Cover& rival : rivals_[query]) {
    const bool is_better = std::tuple(rival.score, rival.end - rival.begin, cover.ordinal) >
                           std::tuple(cover.score, cover.end - cover.begin, rival.ordinal);
    if (is_better && rival.begin <= cover.begin && cover.end <= rival.end && ++beaten == culling_limit_)
      return true;
  }
  return false;
}

void BestHits::drop_culled(std::uint32_t query, std::span<Hit> hits) {
  std::vector<std::pair<Cover, Hsp*>> all;
  for (Hit& hit : hits) {
    for (Hsp& hsp : hit.hsps)
      all.push_back({{hsp.query_start - 1, hsp.query_end, hsp.score, hit.ordinal}, &hsp});
  }
  std::ranges::sort(all, {}, [](const auto& each) {
    return std::tuple(-each.first.score, each.first.begin - each.first.end, each.first.ordinal);
  });
  for (const auto& [cover, hsp] : all) {
    if (is_culled(query, cover)) {
      hsp->length = 0;
    } else if (rivals_[query].size() < kMostRivals) {
      rivals_[query].push_back(cover);
    }
  }
  for (Hit& hit : hits) std::erase_if(hit.hsps, [](const Hsp& hsp) { return hsp.length == 0; });
}

}  // namespace shardblast
