#include "search/translated_setup.hpp"

#include <algorithm>

#include "scoring/ungapped_scale.hpp"
#include "search/program.hpp"
#include "search/protein_setup.hpp"
#include "sequence/alphabet.hpp"
#include "sequence/seg.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

void choose_linking(TranslatedScoring& scoring, const SearchOptions& options) {
  constexpr std::uint32_t kUsualIntron = 122;
  if (!options.sum_stats) return;
  const std::uint32_t bases =
      options.max_intron_length == 0 && scoring.has_gaps ? kUsualIntron : options.max_intron_length;
  scoring.longest_intron = (std::max(bases, 2U) - 2) / 3;
  if (scoring.longest_intron > 0) {
    scoring.linking = Linking::kUneven;
  } else if (!scoring.has_gaps) {
    scoring.linking = Linking::kEven;
  }
}

QueryFrame make_frame(int number, std::vector<Letter> real, const std::vector<Interval>& lower_case,
                      const SearchOptions& options) {
  QueryFrame frame{.frame = number, .real = std::move(real)};
  frame.scored = number == 0 ? frame.real : as_scored(frame.real);
  frame.masked = frame.scored;
  mask(frame.masked, lower_case, residue('X'));
  if (const auto seg = seg_of(options))
    mask(frame.masked, find_seg_regions(frame.scored, *seg), residue('X'));
  if (!options.soft_masking.value_or(false)) frame.scored = frame.masked;
  return frame;
}

/// The residues that have a letter in lower case.
std::vector<Interval> lower_case_residues(Letters letters, int frame) {
  std::vector<Interval> found;
  for (std::uint64_t at = 0; at < frame_length(letters.size(), frame); ++at) {
    const auto [begin, end] = letters_of({frame, at, at + 1}, letters.size());
    if (std::ranges::none_of(letters.subspan(begin, end - begin),
                             [](Letter letter) { return letter >= kLowerCase; }))
      continue;
    if (found.empty() || found.back().end != at) found.push_back({at, at});
    ++found.back().end;
  }
  return found;
}

}  // namespace

TranslatedScoring make_translated_scoring(const SearchOptions& options, const Selection& database) {
  const bool has_gaps = options.program != Program::kTblastx && !options.ungapped;
  if (!has_gaps && composition_of(options) != CompositionMode::kOff)
    fail(Fault::kInput, "composition statistics need gaps; add -comp_based_stats 0 to -ungapped");
  if (options.program == Program::kTblastx && options.max_intron_length > 0)
    fail(Fault::kInput, "-max_intron_length is only for blastx and tblastn");
  TranslatedScoring scoring{.protein = make_protein_scoring(options, database.letters()),
                            .query_code = GeneticCode(options.query_gencode),
                            .subject_code = GeneticCode(options.db_gencode),
                            .translates_subject = traits_of(options.program).translates_subjects(),
                            .has_gaps = has_gaps,
                            .space = residue_space(options, database.letters())};
  scoring.space.sequences = static_cast<double>(std::max<std::uint64_t>(database.records(), 1));
  scoring.ideal = ideal_ungapped_scale(scoring.protein.matrix);
  scoring.ideal.alpha = scoring.protein.statistics.ungapped().alpha;
  scoring.ideal.beta = scoring.protein.statistics.ungapped().beta;
  choose_linking(scoring, options);
  return scoring;
}

std::vector<QueryFrame> prepare_frames(const Query& query, const SearchOptions& options,
                                       const GeneticCode& code) {
  std::vector<Letter> letters = query.letters;
  for (Letter& letter : letters) letter &= ~kLowerCase;
  std::vector<QueryFrame> frames;
  const auto add = [&](int frame, std::vector<Letter> real) {
    frames.push_back(make_frame(
        frame, std::move(real),
        options.lcase_masking ? lower_case_residues(query.letters, frame) : std::vector<Interval>{},
        options));
  };
  if (!traits_of(options.program).translates_queries()) {
    add(0, std::move(letters));
    return frames;
  }

  for (const int frame : kFrames) {
    if (options.strand != (frame < 0 ? Strand::kPlus : Strand::kMinus))
      add(frame, code.translate(letters, frame));
  }
  return frames;
}

}  // namespace shardblast
