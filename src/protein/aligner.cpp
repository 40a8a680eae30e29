#include "protein/aligner.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "align/describe.hpp"
#include "protein/rounds.hpp"

namespace shardblast {
namespace {

MeasuredFrame measure(const QueryFrame& query, const ProteinScoring& scoring) {
  const ProteinStatistics& statistics = scoring.statistics;
  return {.letters = &query,
          .rows = &scoring.matrix.scores,
          .ungapped = statistics.ungapped(),
          .scale = statistics.gapped(),
          .trigger = std::min(static_cast<int>(statistics.ungapped().score(kTriggerBits)),
                              statistics.lowest_score(scoring.first_pass_evalue, query.real.size()))};
}

}  // namespace

ProteinAligner::ProteinAligner(const ProteinScoring& scoring, const QueryFrame& query)
    : scoring_(scoring), query_(measure(query, scoring)), seeder_(query_.masked(), scoring.seeds) {}

FramedAlignments ProteinAligner::find_gapless(const ProteinCandidate& candidate) const {
  FramedAlignments found;
  for (Alignment& gapless : seeder_.find(query_.scored(), candidate.letters, query_.trigger,
                                         unmasked_stretches(candidate.masks, candidate.letters.size(), 0)))
    found.push_back({std::move(gapless), &query_});
  return found;
}

/// As in BLAST+, the E-value comes from the unrounded score.
void ProteinAligner::keep_significant(FramedAlignments& alignments, Letters subject, double evalue) const {
  for (FramedAlignment& a : alignments)
    a.evalue = scoring_.statistics.evalue(a.plain_score(), query_.letters->real.size(), subject.size());
  std::erase_if(alignments, [&](const FramedAlignment& a) { return a.evalue > evalue; });
}

Hsp ProteinAligner::report(const FramedAlignment& alignment, Letters subject) const {
  Hsp hsp = describe(alignment, {query_.letters->real, subject, &scoring_.matrix.scores, {}},
                     scoring_.aligned_rows ? kProteinSymbols : "");
  alignment.copy_scores(hsp);
  return hsp;
}

void ProteinAligner::align_group(std::span<const ProteinCandidate> candidates,
                                 std::span<std::vector<Hsp>> hsps) const {
  std::deque<SubjectFrames> subjects;
  std::vector<StrandPair> pairs;
  for (const ProteinCandidate& candidate : candidates) {
    // The optimum may lie wholly within the subject's masks.
    const std::int32_t best_score = candidate.masks.empty() ? candidate.best_score : 0;
    pairs.push_back(
        {&subjects.emplace_back(candidate.letters), find_gapless(candidate), best_score, &query_});
  }
  extend_first(pairs, scoring_);
  for (std::size_t at = 0; at < pairs.size(); ++at)
    keep_significant(pairs[at].alignments, candidates[at].letters, scoring_.first_pass_evalue);
  extend_finally(pairs, scoring_);
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    keep_significant(pairs[at].alignments, candidates[at].letters, scoring_.evalue);
    for (const FramedAlignment& a : pairs[at].alignments)
      hsps[at].push_back(report(a, candidates[at].letters));
  }
}

std::vector<std::vector<Hsp>> ProteinAligner::align(std::span<const ProteinCandidate> candidates) const {
  std::vector<std::vector<Hsp>> hsps(candidates.size());
  for_each_group(candidates.size(), [&](std::size_t first, std::size_t count) {
    align_group(candidates.subspan(first, count), std::span(hsps).subspan(first, count));
  });
  return hsps;
}

}  // namespace shardblast
