#include "search/hsp_limits.hpp"

#include <algorithm>
#include <cmath>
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

/// Only an HSP that covers a given place of another can beat it, so a contig's genes need not meet.
std::uint64_t bin_of(double position) { return static_cast<std::uint64_t>(std::max(position, 0.0)) / 1024; }

std::vector<Contender> contenders_of(std::vector<Hit>& hits) {
  std::vector<Contender> contenders;
  for (Hit& hit : hits) {
    for (Hsp& hsp : hit.hsps) {
      contenders.push_back({static_cast<double>(on_query(hsp).begin), static_cast<double>(on_query(hsp).end),
                            static_cast<double>(hsp.score), hit.ordinal, &hsp});
    }
  }
  return contenders;
}

/// Those that were given a length of 0.
void erase_beaten(std::vector<Hit>& hits) {
  for (Hit& hit : hits) {
    std::erase_if(hit.hsps, [](const Hsp& hsp) { return hsp.length == 0; });
  }
  std::erase_if(hits, [](const Hit& hit) { return hit.hsps.empty(); });
}

/// BLAST+ prefers the highest scores, which with sum statistics need not have the lowest E-values.
std::vector<Hsp*> by_score(std::vector<Hsp>& hsps) {
  std::vector<Hsp*> order;
  order.reserve(hsps.size());
  for (Hsp& hsp : hsps) order.push_back(&hsp);
  std::ranges::stable_sort(order, std::greater{}, &Hsp::score);
  return order;
}

/// Drops each HSP whose part of the query lies about within that of one with a higher score.
void keep_subject_best(std::vector<Hsp>& hsps, const Settings& settings) {
  if (!settings.subject_best_hsps || hsps.size() < 2) return;
  const std::uint64_t slack = settings.traits().translates_queries() ? 9 : 3;
  std::unordered_map<std::uint64_t, std::vector<const Hsp*>> bins;
  for (Hsp* hsp : by_score(hsps)) {
    const Interval own = on_query(*hsp);
    const auto holds = [&](const Hsp* better) {
      return better->query_frame == hsp->query_frame && on_query(*better).begin <= own.begin + slack &&
             own.end <= on_query(*better).end + slack;
    };
    if (std::ranges::any_of(bins[bin_of(static_cast<double>(own.begin))], holds)) {
      hsp->length = 0;
      continue;
    }
    const std::uint64_t last = bin_of(static_cast<double>(own.end + slack));
    for (std::uint64_t bin = bin_of(static_cast<double>(own.begin - std::min(own.begin, slack))); bin <= last;
         ++bin)
      bins[bin].push_back(hsp);
  }
  std::erase_if(hsps, [](const Hsp& hsp) { return hsp.length == 0; });
}

}  // namespace

void limit_hsps(std::vector<Hsp>& hsps, const Settings& settings) {
  std::erase_if(hsps, [&](const Hsp& hsp) {
    return 100.0 * static_cast<double>(hsp.identities) <
           settings.perc_identity * static_cast<double>(hsp.length);
  });
  keep_subject_best(hsps, settings);
  const std::size_t most = settings.subject_best_hsps.value_or(settings.max_hsps.value_or(UINT32_MAX));
  if (hsps.size() <= most) return;
  std::vector<Hsp*> best = by_score(hsps);
  best.resize(most);
  std::ranges::sort(best);
  std::vector<Hsp> kept;
  kept.reserve(best.size());
  for (Hsp* hsp : best) kept.push_back(std::move(*hsp));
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
  std::vector<Contender> contenders = contenders_of(hits);
  // The strongest first: most HSPs meet their limit among the first few.
  std::ranges::sort(contenders, std::greater{}, &Contender::score);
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
  erase_beaten(hits);
}

void keep_best_hits(std::vector<Hit>& hits, const BestHitRule& rule, const ProgramTraits& program) {
  const double unit = program.translates_queries() ? 3 : 1;
  const auto density = [](const Contender& each) { return each.score / each.span(); };
  const auto overhang = [&](const Contender& each) {
    return unit * std::floor(each.span() / unit * rule.overhang);
  };
  std::vector<Contender> contenders = contenders_of(hits);
  std::ranges::stable_sort(
      contenders, {}, [&](const Contender& each) { return std::pair(each.hsp->evalue, -density(each)); });
  std::unordered_map<std::uint64_t, std::vector<const Contender*>> bins;
  for (const Contender& own : contenders) {
    // As in BLAST+, the strands of a translated query do not compete.
    const auto beats = [&](const Contender* other) {
      return (other->hsp->query_frame < 0) == (own.hsp->query_frame < 0) &&
             other->begin - overhang(*other) < own.begin && own.end <= other->end + overhang(*other) &&
             density(*other) * (1 - rule.score_edge) > density(own);
    };
    if (std::ranges::any_of(bins[bin_of(own.begin)], beats)) {
      own.hsp->length = 0;
      continue;
    }
    for (std::uint64_t bin = bin_of(own.begin - overhang(own)); bin <= bin_of(own.end + overhang(own)); ++bin)
      bins[bin].push_back(&own);
  }
  erase_beaten(hits);
}

}  // namespace shardblast
