#include "translated/aligner.hpp"

#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <utility>

#include "align/describe.hpp"
#include "align/hsp_rules.hpp"
#include "scoring/least_evalue.hpp"
#include "translated/linking.hpp"

namespace shardblast {
namespace {

std::vector<MeasuredFrame> measure_frames(const TranslatedScoring& scoring,
                                          std::span<const QueryFrame> frames) {
  std::vector<MeasuredFrame> measured;
  for (const QueryFrame& frame : frames) {
    if (const auto numbers = scoring.measure(frame)) measured.push_back(*numbers);
  }
  return measured;
}

/// The length that tblastn's final E-values take for a subject. BLAST+ divides by 3 twice in one case, and
/// not at all in another; its E-values are what users compare.
std::uint64_t final_subject_residues(const TranslatedScoring& scoring, std::uint64_t bases, int frame) {
  const std::uint64_t length = scoring.protein.adjuster ? bases : frame_length(bases, frame);
  return scoring.linking == Linking::kNone ? length : length / 3;
}

/// The first and the last letter, from 1.
std::pair<std::uint64_t, std::uint64_t> ends_of(const FrameRange& range, std::uint64_t length) {
  const auto [begin, end] = letters_of(range, length);
  return range.frame < 0 ? std::pair(end, begin + 1) : std::pair(begin + 1, end);
}

struct RankedHsp {
  std::tuple<double, decltype(rank_of({})), std::pair<int, int>> key;
  Hsp hsp;
};

std::vector<Hsp> best_first(std::vector<RankedHsp> ranked) {
  std::ranges::stable_sort(ranked, {}, &RankedHsp::key);
  std::vector<Hsp> hsps;
  hsps.reserve(ranked.size());
  for (RankedHsp& each : ranked) hsps.push_back(std::move(each.hsp));
  return hsps;
}

}  // namespace

/// One strand of the query with one of a candidate. They are aligned and linked apart from the others.
struct TranslatedAligner::Strands {
  const TranslatedCandidate* candidate;
  FrameSeeder seeder;
  std::vector<RankedHsp> hsps;
};

TranslatedAligner::TranslatedAligner(const TranslatedScoring& scoring, std::span<const QueryFrame> frames,
                                     std::uint64_t query_length)
    : scoring_(scoring), query_length_(query_length), frames_(measure_frames(scoring, frames)) {}

void TranslatedAligner::keep_significant(std::vector<FramedAlignment>& alignments,
                                         std::uint64_t subject_residues, double evalue) const {
  link_alignments(alignments, scoring_, frames_, subject_residues);
  std::erase_if(alignments, [&](const FramedAlignment& alignment) { return alignment.evalue > evalue; });
}

void TranslatedAligner::extend(std::span<StrandPair> pairs) const {
  const ProteinScoring& protein = scoring_.protein;
  const auto residues_of = [&](const StrandPair& pair) {
    return pair.subject->length() / (scoring_.translates_subject ? 3 : 1);
  };
  if (scoring_.has_gaps) extend_first(pairs, protein);
  for (StrandPair& pair : pairs)
    keep_significant(pair.alignments, residues_of(pair), protein.first_pass_evalue);
  if (scoring_.has_gaps) extend_finally(pairs, protein);
  for (StrandPair& pair : pairs) {
    std::uint64_t residues = residues_of(pair);
    if (scoring_.translates_subject && scoring_.has_gaps && !pair.alignments.empty()) {
      // BLAST+ is left with the frame that it aligned last.
      const auto last =
          std::ranges::max_element(pair.alignments, {}, [](const Alignment& a) { return rank_of(a); });
      residues = final_subject_residues(scoring_, pair.subject->length(), last->subject_frame);
    }
    keep_significant(pair.alignments, residues, protein.evalue);
  }
}

Hsp TranslatedAligner::report(const FramedAlignment& alignment, SubjectFrames& subject) const {
  const QueryFrame& query = *alignment.query->letters;
  const FrameRange on_subject{alignment.subject_frame, alignment.begin.subject, alignment.end.subject};
  const std::vector<Letter> letters = subject.shown(on_subject);
  Hsp hsp = describe({.begin = {alignment.begin.query, 0}, .path = alignment.path},
                     {query.real, letters, &scoring_.protein.matrix.scores, {}},
                     scoring_.protein.aligned_rows ? kProteinSymbols : "");
  std::tie(hsp.query_start, hsp.query_end) =
      ends_of({query.frame, alignment.begin.query, alignment.end.query}, query_length_);
  std::tie(hsp.subject_start, hsp.subject_end) = ends_of(on_subject, subject.length());
  std::tie(hsp.query_frame, hsp.subject_frame) = alignment.frames();
  alignment.copy_scores(hsp);
  return hsp;
}

void TranslatedAligner::advance(std::span<Strands> group, QueryWords& words, bool is_last) const {
  std::deque<SubjectFrames> subjects;
  std::vector<StrandPair> pairs;
  for (Strands& strands : group) {
    if (!is_last && !strands.seeder.needs(words)) continue;
    SubjectFrames& subject = subjects.emplace_back(
        SubjectWindow(strands.candidate->length, strands.candidate->read), scoring_.subject_code);
    strands.seeder.seed(words, subject);
    if (is_last) pairs.push_back({&subject, strands.seeder.release()});
  }
  extend(pairs);
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    for (FramedAlignment& alignment : pairs[at].alignments) {
      Hsp hsp = report(alignment, subjects[at]);
      alignment.score = hsp.score;
      group[at].hsps.push_back(
          {{std::max(kLeastEvalue, hsp.evalue), rank_of(alignment), {-hsp.query_frame, -hsp.subject_frame}},
           std::move(hsp)});
    }
  }
}

std::vector<std::vector<Hsp>> TranslatedAligner::align(
    std::span<const TranslatedCandidate> candidates) const {
  std::vector<std::vector<Hsp>> hsps(candidates.size());
  if (frames_.empty()) return hsps;
  std::vector<Strands> all;
  for (const TranslatedCandidate& candidate : candidates) {
    std::map<std::pair<int, int>, std::vector<Region>> by_strands;
    for (const Region& region : candidate.regions)
      by_strands[{strand_of(region.query.frame), strand_of(region.subject.frame)}].push_back(region);
    for (const auto& [strands, regions] : by_strands) {
      all.push_back({&candidate,
                     {scoring_, frames_, regions,
                      unmasked_stretches(candidate.masks, candidate.length, strands.second)}});
    }
  }
  // All the candidates go along a contig together, so that its words are listed once.
  const std::uint64_t blocks = QueryWords::blocks_of(frames_);
  for (std::uint64_t block = 0; block < blocks; block += QueryWords::kBlocks) {
    QueryWords words(scoring_, block);
    for_each_group(all.size(), [&](std::size_t first, std::size_t count) {
      advance(std::span(all).subspan(first, count), words, words.end_block() >= blocks);
    });
  }
  std::vector<std::vector<RankedHsp>> ranked(candidates.size());
  for (Strands& strands : all)
    std::ranges::move(std::exchange(strands.hsps, {}),
                      std::back_inserter(ranked[strands.candidate - candidates.data()]));
  for (std::size_t at = 0; at < hsps.size(); ++at) hsps[at] = best_first(std::move(ranked[at]));
  return hsps;
}

}  // namespace shardblast
