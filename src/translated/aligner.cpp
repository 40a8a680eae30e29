#include "translated/aligner.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <utility>

#include "align/describe.hpp"
#include "align/hsp_rules.hpp"
#include "scoring/least_evalue.hpp"
#include "translated/frame_extension.hpp"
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
  std::size_t candidate;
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

std::vector<FramedAlignment> TranslatedAligner::extend(std::vector<FramedAlignment> alignments,
                                                       SubjectFrames& subject) const {
  const ProteinScoring& protein = scoring_.protein;
  std::uint64_t residues = scoring_.translates_subject ? subject.length() / 3 : subject.length();
  if (scoring_.has_gaps) alignments = extend_first(std::move(alignments), subject, protein);
  keep_significant(alignments, residues, protein.first_pass_evalue);
  if (scoring_.has_gaps) alignments = extend_finally(std::move(alignments), subject, protein);
  if (scoring_.translates_subject && scoring_.has_gaps && !alignments.empty()) {
    // BLAST+ is left with the frame that it aligned last.
    const int frame = std::ranges::max_element(alignments, {}, [](const Alignment& a) {
                        return rank_of(a);
                      })->subject_frame;
    residues = final_subject_residues(scoring_, subject.length(), frame);
  }
  keep_significant(alignments, residues, protein.evalue);
  return alignments;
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
  hsp.score = std::llround(alignment.plain_score());
  hsp.bit_score = alignment.query->scale.bits(static_cast<double>(hsp.score));
  hsp.evalue = alignment.evalue;
  hsp.adjustment = alignment.adjustment;
  hsp.linked = alignment.linked;
  return hsp;
}

void TranslatedAligner::advance(Strands& strands, QueryWords& words, const TranslatedCandidate& candidate,
                                bool is_last) const {
  if (!is_last && !strands.seeder.needs(words)) return;
  SubjectWindow letters(candidate.length, candidate.read);
  SubjectFrames subject(letters, scoring_.subject_code);
  strands.seeder.seed(words, subject);
  if (!is_last) return;
  for (FramedAlignment& alignment : extend(strands.seeder.release(), subject)) {
    Hsp hsp = report(alignment, subject);
    alignment.score = hsp.score;
    strands.hsps.push_back(
        {{std::max(kLeastEvalue, hsp.evalue), rank_of(alignment), {-hsp.query_frame, -hsp.subject_frame}},
         std::move(hsp)});
  }
}

std::vector<std::vector<Hsp>> TranslatedAligner::align(
    std::span<const TranslatedCandidate> candidates) const {
  std::vector<std::vector<Hsp>> hsps(candidates.size());
  if (frames_.empty()) return hsps;
  std::vector<Strands> all;
  for (std::size_t at = 0; at < candidates.size(); ++at) {
    std::map<std::pair<int, int>, std::vector<Region>> by_strands;
    for (const Region& region : candidates[at].regions)
      by_strands[{strand_of(region.query.frame), strand_of(region.subject.frame)}].push_back(region);
    for (const auto& [strands, regions] : by_strands) all.push_back({at, {scoring_, frames_, regions}});
  }
  // All the candidates go along a contig together, so that its words are listed once.
  const std::uint64_t blocks = QueryWords::blocks_of(frames_);
  for (std::uint64_t block = 0; block < blocks; block += QueryWords::kBlocks) {
    QueryWords words(scoring_, block);
    tbb::parallel_for(
        std::size_t{0}, all.size(),
        [&](std::size_t at) {
          advance(all[at], words, candidates[all[at].candidate], words.end_block() >= blocks);
        },
        tbb::simple_partitioner());
  }
  std::vector<std::vector<RankedHsp>> ranked(candidates.size());
  for (Strands& strands : all)
    std::ranges::move(std::exchange(strands.hsps, {}), std::back_inserter(ranked[strands.candidate]));
  for (std::size_t at = 0; at < hsps.size(); ++at) hsps[at] = best_first(std::move(ranked[at]));
  return hsps;
}

}  // namespace shardblast
