#include "translated/scoring.hpp"

#include <algorithm>
#include <cmath>

#include "protein/profile_frame.hpp"
#include "scoring/ungapped_scale.hpp"

namespace shardblast {
namespace {

/// The lowest score that is expected no more than `evalue` times in this many cells.
std::int32_t score_for(const ScoreScale& scale, double evalue, double cells) {
  const double score = (std::log(scale.k * std::max(cells, 1.0)) - std::log(evalue)) / scale.lambda;
  return static_cast<std::int32_t>(std::ceil(std::max(1.0, score)));
}

int gapped_trigger(const TranslatedScoring& scoring, std::uint64_t residues, int trigger) {
  // In a small database lower scores are significant. BLAST+ asks that of a subject of 10 letters.
  const std::uint64_t shortest = scoring.translates_subject ? 3 : 10;
  while (trigger > 1 &&
         scoring.protein.statistics.evalue(trigger, residues, shortest) <= scoring.protein.first_pass_evalue)
    --trigger;
  return trigger;
}

int ungapped_trigger(const TranslatedScoring& scoring, const MeasuredFrame& frame, int trigger) {
  trigger = std::min(trigger, score_for(frame.scale, scoring.protein.evalue, frame.space.cells));
  if (scoring.translates_subject == (frame.letters->frame != 0)) return trigger;
  // blastx and tblastn also keep what is expected once in a subject of the mean length.
  const double subject =
      std::floor(scoring.space.letters / scoring.space.sequences) * (scoring.translates_subject ? 3 : 1);
  const double query = std::min(subject, static_cast<double>(frame.letters->real.size()));
  return std::min(trigger, score_for(frame.scale, 1 - scoring.decay(), query * subject));
}

}  // namespace

double TranslatedScoring::decay() const {
  if (linking == Linking::kNone) return 0;
  return has_gaps ? 0.1 : 0.5;
}

double TranslatedScoring::evalue(double score, std::uint64_t frame_residues,
                                 std::uint64_t subject_length) const {
  if (!has_gaps)
    return ideal.chance(score) * adjust_lengths(ideal, space, frame_residues).cells / (1 - decay());
  const std::uint64_t residues = translates_subject ? subject_length / 3 : subject_length;
  return protein.statistics.evalue(score, frame_residues, std::max<std::uint64_t>(residues, 1)) /
         (1 - decay());
}

std::int32_t TranslatedScoring::lowest_score(double evalue, std::uint64_t frame_residues) const {
  return has_gaps ? protein.statistics.lowest_score(evalue, frame_residues)
                  : score_for(ideal, evalue, adjust_lengths(ideal, space, frame_residues).cells);
}

std::optional<MeasuredFrame> TranslatedScoring::measure(const QueryFrame& frame) const {
  // Stops raise lambda, which would flatter the frames that do not code.
  const auto ceiling = frame.frame == 0 ? std::nullopt : std::optional(ideal);
  // With gaps, K serves only for the trigger.
  const std::optional<ScoreScale> fitted =
      has_gaps ? estimate_ungapped_scale(protein.matrix, frame.scored, ceiling, kTriggerBits)
               : fit_ungapped_scale(protein.matrix, frame.scored, ceiling);
  if (!fitted || frame.real.size() < protein.seeds.word_size) return std::nullopt;
  MeasuredFrame measured{
      .letters = &frame, .rows = scored_rows(frame, protein.matrix.scores), .ungapped = ideal};
  measured.ungapped.lambda = fitted->lambda;
  measured.ungapped.k = fitted->k;
  measured.ungapped.entropy = fitted->entropy;
  measured.scale = has_gaps ? protein.statistics.gapped() : measured.ungapped;
  measured.scale.k *= protein.evalue_factor(frame.profile);
  measured.space = adjust_lengths(measured.scale, space, frame.real.size());
  const auto usual = static_cast<int>(measured.ungapped.score(kTriggerBits));
  measured.trigger =
      has_gaps ? gapped_trigger(*this, frame.real.size(), usual) : ungapped_trigger(*this, measured, usual);
  return measured;
}

double TranslatedScoring::lone_evalue(double score, const MeasuredFrame& frame,
                                      std::uint64_t subject_residues) const {
  return (has_gaps ? protein.evalue_factor(frame.letters->profile) *
                         protein.statistics.evalue(score, frame.letters->real.size(),
                                                   std::max<std::uint64_t>(subject_residues, 1))
                   : frame.scale.chance(score) * frame.space.cells) /
         (1 - decay());
}

}  // namespace shardblast
