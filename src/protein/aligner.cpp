#include "protein/aligner.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "align/describe.hpp"
#include "align/gapped.hpp"
#include "protein/profile_frame.hpp"
#include "protein/rounds.hpp"

namespace shardblast {
namespace {

MeasuredFrame measure(const QueryFrame& query, const ProteinScoring& scoring, const ProfileScaling* scaling) {
  const ProteinStatistics& statistics = scoring.statistics;
  ScoreScale scale = statistics.gapped();
  if (query.profile != nullptr) scale.k = scaling != nullptr ? scaling->k() : query.profile->constants.k;
  return {.letters = &query,
          .rows = scored_rows(query, scoring.matrix.scores),
          .ungapped = statistics.ungapped(),
          .scale = scale,
          .trigger = std::min(
              static_cast<int>(statistics.ungapped().score(scoring.trigger_bits)),
              statistics.lowest_score(scoring.first_pass_evalue_of(query.profile), query.real.size())),
          .scaling = scaling};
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

bool seeks_optimum(const ProteinPair& pair, const ProteinScoring& scoring) {
  if (!pair.subject->masks().empty()) return false;  // it may lie wholly within them
  const QueryFrame& query = *pair.query->frame.letters;
  if (query.profile == nullptr || scoring.sums_paths || scoring.seeks_every_optimum) return true;
  // A PSSM's E-values flatter chance hits. BLAST+ makes up for that, as its seeds miss half of them.
  constexpr double kBeyondChance = 1e-3;
  return scoring.evalue_factor(query.profile) *
             scoring.statistics.evalue(pair.best_score, query.real.size(), pair.subject->letters().size()) <=
         kBeyondChance;
}

/// As in BLAST+, the E-value comes from the unrounded score.
void keep_significant(StrandPair& pair, const ProteinScoring& scoring, double evalue) {
  const double factor = pair.query->scale.k / scoring.statistics.gapped().k;
  for (FramedAlignment& a : pair.alignments)
    a.evalue = factor * scoring.statistics.evalue(a.plain_score(), pair.query->letters->real.size(),
                                                  pair.subject->length());
  std::erase_if(pair.alignments, [&](const FramedAlignment& a) { return a.evalue > evalue; });
}

void sort_by_evalue(FramedAlignments& alignments) {
  if (!std::ranges::is_sorted(alignments, {}, &FramedAlignment::evalue))
    std::ranges::stable_sort(alignments, {}, &FramedAlignment::evalue);
}

/// Corrects E-values for bias, and judges the doubtful alignments by their sums of paths, outside the
/// subject's regions of low complexity. Only the best can gain by that, as another's sum might count the same
/// paths.
void keep_by_sums(StrandPair& pair, const ForwardModel& model, const ProteinScoring& scoring) {
  constexpr double kBeyondDoubt = 1e-8;
  keep_significant(pair, scoring, scoring.first_pass_evalue);
  const ProteinSubject& subject = *pair.subject->protein();
  for (FramedAlignment& a : pair.alignments) a.evalue *= model.bias(a, subject.letters());
  sort_by_evalue(pair.alignments);
  for (FramedAlignment& a : pair.alignments) {
    if (a.evalue > scoring.first_pass_evalue) break;
    const Letters masked = subject.seg_masked().letters();
    const auto part = [&](Letters all) {
      return all.subspan(a.begin.subject, a.end.subject - a.begin.subject);
    };
    const double letters = scoring.statistics.letters();
    if (&a == &pair.alignments.front() && a.evalue > kBeyondDoubt) {
      a.evalue = model.evalue(a, masked, letters);
    } else if (!std::ranges::equal(part(masked), part(subject.letters()))) {
      a.evalue = model.evalue_above(std::max(a.evalue, kBeyondDoubt), a, masked, letters).value_or(a.evalue);
    }
  }
  std::erase_if(pair.alignments, [&](const FramedAlignment& a) { return a.evalue > scoring.evalue; });
  sort_by_evalue(pair.alignments);
}

}  // namespace

ProteinQuery::ProteinQuery(const ProteinScoring& scoring, const QueryFrame& letters)
    : scaling(
          letters.profile != nullptr && scoring.adjuster
              ? std::make_unique<ProfileScaling>(letters.scored, *letters.profile, scoring.profiles.value())
              : nullptr),
      forward(scoring.sums_paths
                  ? std::make_unique<ForwardModel>(letters.scored, letters.profile, scoring.matrix)
                  : nullptr),
      frame(measure(letters, scoring, scaling.get())),
      words(frame.masked(), scoring.seeds) {}

void align_proteins(std::span<const ProteinPair> pairs, const ProteinScoring& scoring, ProteinJobs& jobs) {
  std::vector<std::uint32_t> results(pairs.size());
  std::ranges::transform(pairs, results.begin(),
                         [&](const ProteinPair& pair) { return ask_for_seeds(pair, jobs); });
  jobs.finish();
  std::deque<SubjectFrames> subjects;
  std::vector<StrandPair> strands(pairs.size());
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    const auto& [query, subject, best_score, hsps] = pairs[at];
    strands[at] = {&subjects.emplace_back(*subject),
                   {},
                   seeks_optimum(pairs[at], scoring) ? best_score : 0,
                   &query->frame};
    std::vector<kernels::Gapless>& seeds = jobs.seeds(results[at]);
    sort_seeds(seeds);
    strands[at].alignments.reserve(seeds.size());
    for (const kernels::Gapless& seed : seeds)
      strands[at].alignments.push_back({to_alignment(seed), &query->frame});
  }
  jobs.clear();

  extend_first(strands, scoring, jobs);
  for (StrandPair& pair : strands)
    keep_significant(pair, scoring, scoring.first_pass_evalue_of(pair.query->letters->profile));
  extend_finally(strands, scoring, jobs);
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    if (const auto& model = pairs[at].query->forward) {
      keep_by_sums(strands[at], *model, scoring);
    } else {
      keep_significant(strands[at], scoring, scoring.evalue);
    }
    const Pairing pairing{
        pairs[at].query->frame.letters->real, pairs[at].subject->letters(), &scoring.matrix.scores, {}};
    for (const FramedAlignment& a : strands[at].alignments)
      a.copy_scores(
          pairs[at].hsps->emplace_back(describe(a, pairing, scoring.aligned_rows ? kProteinSymbols : "")));
  }
}

}  // namespace shardblast
