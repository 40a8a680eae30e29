#include "protein/aligner.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "align/describe.hpp"
#include "align/gapped.hpp"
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

std::uint32_t ask_for_seeds(const ProteinPair& pair, ProteinJobs& jobs) {
  const ProteinSubject& subject = *pair.subject;
  std::vector<kernels::Stretch> stretches;
  if (!subject.masks().empty()) {
    for (const auto [begin, end] : unmasked_stretches(subject.masks(), subject.letters().size(), 0))
      stretches.push_back({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)});
  }
  const MeasuredFrame& query = pair.query->frame;
  return jobs.add(kernels::SeedJob{&pair.query->words, query.letters->scored, subject.letters(),
                                   query.trigger, stretches});
}

/// As in BLAST+, the E-value comes from the unrounded score.
void keep_significant(std::span<StrandPair> pairs, const ProteinScoring& scoring, double evalue) {
  for (StrandPair& pair : pairs) {
    for (FramedAlignment& a : pair.alignments)
      a.evalue = scoring.statistics.evalue(a.plain_score(), pair.query->letters->real.size(),
                                           pair.subject->length());
    std::erase_if(pair.alignments, [&](const FramedAlignment& a) { return a.evalue > evalue; });
  }
}

}  // namespace

ProteinQuery::ProteinQuery(const ProteinScoring& scoring, const QueryFrame& letters)
    : frame(measure(letters, scoring)), words(frame.masked(), scoring.seeds) {}

void align_proteins(std::span<const ProteinPair> pairs, const ProteinScoring& scoring, ProteinJobs& jobs) {
  std::vector<std::uint32_t> results(pairs.size());
  std::ranges::transform(pairs, results.begin(),
                         [&](const ProteinPair& pair) { return ask_for_seeds(pair, jobs); });
  jobs.finish();
  std::deque<SubjectFrames> subjects;
  std::vector<StrandPair> strands(pairs.size());
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    const auto& [query, subject, best_score, hsps] = pairs[at];
    // The optimum may lie wholly within the subject's masks.
    strands[at] = {
        &subjects.emplace_back(*subject), {}, subject->masks().empty() ? best_score : 0, &query->frame};
    std::vector<kernels::Gapless>& seeds = jobs.seeds(results[at]);
    sort_seeds(seeds);
    strands[at].alignments.reserve(seeds.size());
    for (const kernels::Gapless& seed : seeds)
      strands[at].alignments.push_back({to_alignment(seed), &query->frame});
  }
  jobs.clear();

  extend_first(strands, scoring, jobs);
  keep_significant(strands, scoring, scoring.first_pass_evalue);
  extend_finally(strands, scoring, jobs);
  keep_significant(strands, scoring, scoring.evalue);
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    const Pairing pairing{
        pairs[at].query->frame.letters->real, pairs[at].subject->letters(), &scoring.matrix.scores, {}};
    for (const FramedAlignment& a : strands[at].alignments)
      a.copy_scores(
          pairs[at].hsps->emplace_back(describe(a, pairing, scoring.aligned_rows ? kProteinSymbols : "")));
  }
}

}  // namespace shardblast
