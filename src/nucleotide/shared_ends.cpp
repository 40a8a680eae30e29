#include "nucleotide/shared_ends.hpp"

#include <algorithm>
#include <map>

#include "align/hsp_rules.hpp"

namespace shardblast {
namespace {

using kernels::Run;
using kernels::Step;

/// The path between two of its points.
kernels::Path path_between(const Alignment& alignment, Point begin, Point end) {
  kernels::Path path;
  walk(alignment, [&](Point at, Run run) {
    if (run.step == Step::kPair) {
      const std::uint64_t last = std::min(at.query + run.length, end.query);
      run.length = static_cast<std::uint32_t>(last - std::min(last, std::max(at.query, begin.query)));
    } else if (at.query <= begin.query || at.query >= end.query) {
      return;
    }
    kernels::append(path, run);
  });
  return path;
}

/// The best-scoring part of an alignment among its pairs from `low` up to `high`.
Alignment best_part(const Alignment& alignment, Point low, Point high, const LongPairing& pairing) {
  const Letters subject = pairing.subject->letters(alignment.begin.subject, alignment.end.subject);
  Alignment best;
  Point begin;
  std::int64_t sum = 0;
  walk(alignment, [&](Point at, const Run& run) {
    if (run.step != Step::kPair) {
      sum -= pairing.gaps.open + std::int64_t{pairing.gaps.extend} * run.length;
      return;
    }
    for (std::uint32_t done = 0; done < run.length; ++done, ++at.query, ++at.subject) {
      if (at.query < low.query || at.subject < low.subject || at.query >= high.query ||
          at.subject >= high.subject)
        continue;
      if (sum <= 0) sum = 0, begin = at;
      sum += (*pairing.matrix)[pairing.query[at.query]][subject[at.subject - alignment.begin.subject]];
      if (sum > best.score)
        best = {.score = sum, .begin = begin, .end = {at.query + 1, at.subject + 1}, .seed = begin};
    }
  });
  best.path = path_between(alignment, best.begin, best.end);
  return best;
}

}  // namespace

void trim_shared_ends(std::vector<Alignment>& alignments, const LongPairing& pairing) {
  for (Point Alignment::* const edge : {&Alignment::begin, &Alignment::end}) {
    sort_alignments(alignments);
    std::map<Point, const Alignment*> best_at;
    for (Alignment& alignment : alignments) {
      const auto [place, is_first] = best_at.emplace(alignment.*edge, &alignment);
      if (is_first) continue;
      const Alignment& better = *place->second;
      alignment = edge == &Alignment::begin ? best_part(alignment, better.end, alignment.end, pairing)
                                            : best_part(alignment, alignment.begin, better.begin, pairing);
    }
    std::erase_if(alignments, [](const Alignment& alignment) { return alignment.path.empty(); });
  }
}

}  // namespace shardblast
