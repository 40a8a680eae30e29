#include "align/translated_aligner.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "align/describe.hpp"
#include "align/frame_extension.hpp"
#include "align/hsp_rules.hpp"
#include "align/linking.hpp"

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

}  // namespace

TranslatedAligner::TranslatedAligner(const TranslatedScoring& scoring, std::span<const QueryFrame> frames,
                                     std::uint64_t query_length)
    : scoring_(scoring),
      query_length_(query_length),
      frames_(measure_frames(scoring, frames)),
      seeder_(scoring, frames_) {}

void TranslatedAligner::keep_significant(std::vector<FramedAlignment>& alignments,
                                         std::uint64_t subject_residues, double evalue) const {
  link_alignments(alignments, scoring_, frames_, subject_residues);
  std::erase_if(alignments, [&](const FramedAlignment& alignment) { return alignment.evalue > evalue; });
}

std::vector<FramedAlignment> TranslatedAligner::align_strands(SubjectFrames& subject,
                                                              std::span<const Region> regions) const {
  const ProteinScoring& protein = scoring_.protein;
  std::uint64_t residues = scoring_.translates_subject ? subject.length() / 3 : subject.length();
  std::vector<FramedAlignment> alignments = seeder_.find(subject, regions);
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

std::vector<Hsp> TranslatedAligner::align(SubjectWindow& subject, std::span<const Region> regions) const {
  std::map<std::pair<int, int>, std::vector<Region>> by_strands;
  for (const Region& region : regions)
    by_strands[{strand_of(region.query.frame), strand_of(region.subject.frame)}].push_back(region);
  SubjectFrames frames(subject, scoring_.subject_code);
  using Key = std::tuple<double, decltype(rank_of({})), std::pair<int, int>>;
  std::vector<std::pair<Key, Hsp>> ranked;
  for (const auto& [strands, part] : by_strands) {
    for (FramedAlignment& alignment : align_strands(frames, part)) {
      constexpr double kAllTie = 1e-180;
      Hsp hsp = report(alignment, frames);
      alignment.score = hsp.score;
      const Key key(std::max(kAllTie, hsp.evalue), rank_of(alignment),
                    {-hsp.query_frame, -hsp.subject_frame});
      ranked.emplace_back(key, std::move(hsp));
    }
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<Key, Hsp>::first);
  std::vector<Hsp> hsps;
  hsps.reserve(ranked.size());
  for (auto& [key, hsp] : ranked) hsps.push_back(std::move(hsp));
  return hsps;
}

}  // namespace shardblast
