#include "search/hsp_limits.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "sequence/translation.hpp"

namespace shardblast {
namespace {

Interval on_query(const Hsp& hsp) {
  return {std::min(hsp.query_start, hsp.query_end) - 1, std::max(hsp.query_start, hsp.query_end)};
}

struct Contender {
  double begin;  ///< on the query
  double end;
  double score;
  std::uint64_t ordinal;
  Hsp* hsp;

  [[nodiscard]] double span() const { return end - begin; }
};

/// A lead in score counts twice as much as the same share of a lead in length. Each frame of a query is
/// culled alone, as in BLAST+.
bool dominates(const Contender& a, const Contender& b) {
  if (a.hsp->query_frame != b.hsp->query_frame) return false;
  if (2 * (std::min(a.end, b.end) - std::max(a.begin, b.begin)) < b.span()) return false;
  const double lead =
      4 * a.score * a.span() + 2 * a.score * b.span() - 2 * b.score * a.span() - 4 * b.score * b.span();
  if (lead != 0) return lead > 0;
  return std::tuple(-a.score, a.ordinal, a.hsp->subject_start, a.begin) <
         std::tuple(-b.score, b.ordinal, b.hsp->subject_start, b.begin);
}

}  // namespace

void limit_hsps(std::vector<Hsp>& hsps, const Settings& settings) {
  std::erase_if(hsps, [&](const Hsp& hsp) {
    return 100.0 * static_cast<double>(hsp.identities) <
           settings.perc_identity * static_cast<double>(hsp.length);
  });
  if (!settings.max_hsps || hsps.size() <= *settings.max_hsps) return;
  // BLAST+ keeps the highest scores, which with sum statistics need not have the lowest E-values.
  std::vector<Hsp*> by_score;
  by_score.reserve(hsps.size());
  for (Hsp& hsp : hsps) by_score.push_back(&hsp);
  std::ranges::stable_sort(by_score, std::greater{}, &Hsp::score);
  by_score.resize(*settings.max_hsps);
  std::ranges::sort(by_score);
  std::vector<Hsp> kept;
  kept.reserve(by_score.size());
  for (Hsp* hsp : by_score) kept.push_back(std::move(*hsp));
  hsps = std::move(kept);
}

void limit_by_cover(std::vector<Hsp>& hsps, std::uint64_t query_length, const Settings& settings) {
  std::erase_if(hsps, [&](const Hsp& hsp) {
    const std::uint64_t length = settings.traits().translates_queries()
                                     ? 3 * frame_length(query_length, hsp.query_frame)
                                     : query_length;
    const double cover =
        100.0 * static_cast<double>(on_query(hsp).end - on_query(hsp).begin) / static_cast<double>(length);
    return (cover < 99 ? cover + 0.5 : cover) < settings.qcov_hsp_perc;  // BLAST+ rounds, short of 100
  });
}

void cull(std::vector<Hit>& hits, std::uint32_t limit) {
  std::vector<Contender> contenders;
  for (Hit& hit : hits) {
    for (Hsp& hsp : hit.hsps) {
      contenders.push_back({static_cast<double>(on_query(hsp).begin), static_cast<double>(on_query(hsp).end),
                            static_cast<double>(hsp.score), hit.ordinal, &hsp});
    }
  }
  // The strongest first: most HSPs meet their limit among the first few.
  std::ranges::sort(contenders, std::greater{}, &Contender::score);
  // Only an HSP that covers another's middle can dominate it, so a contig's genes need not meet.
  const auto bin_of = [](double position) { return static_cast<std::uint64_t>(position) / 1024; };
  std::unordered_map<std::uint64_t, std::vector<const Contender*>> bins;
  for (const Contender& contender : contenders) {
    for (std::uint64_t bin = bin_of(contender.begin); bin <= bin_of(contender.end); ++bin)
      bins[bin].push_back(&contender);
  }
  for (const Contender& contender : contenders) {
    const auto& rivals = bins.at(bin_of(contender.begin + contender.span() / 2));
    std::uint32_t beaten = 0;
    for (auto other = rivals.begin(); other != rivals.end() && beaten < limit; ++other) {
      beaten += static_cast<int>(dominates(**other, contender));
    }
    if (beaten == limit) contender.hsp->length = 0;
  }
  for (Hit& hit : hits) {
    std::erase_if(hit.hsps, [](const Hsp& hsp) { return hsp.length == 0; });
  }
  std::erase_if(hits, [](const Hit& hit) { return hit.hsps.empty(); });
}

}  // namespace shardblast
