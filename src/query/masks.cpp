#include "query/masks.hpp"

#include <algorithm>
#include <iterator>

#include "sequence/alphabet.hpp"
#include "sequence/dust.hpp"
#include "sequence/seg.hpp"

namespace shardblast {
namespace {

/// In a translation, the residues whose codon has a base in lower case.
std::vector<Interval> lower_case_runs(Letters letters, int frame) {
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

/// Calls `visit(frame, its letters)` for each frame that -strand asks for; untranslated, only for frame 0.
void for_each_frame(const Query& query, const Settings& settings, const GeneticCode& code,
                    const auto& visit) {
  std::vector<Letter> letters = without_case(query);
  if (!settings.traits().translates_queries()) return visit(0, std::move(letters));
  for (const int frame : kFrames) {
    if (settings.strand != (frame < 0 ? Strand::kPlus : Strand::kMinus))
      visit(frame, code.translate(letters, frame));
  }
}

std::vector<Letter> scored_letters(int frame, const std::vector<Letter>& real) {
  return frame == 0 ? real : as_scored(real);
}

QueryFrame make_frame(const Query& query, int number, std::vector<Letter> real, const Settings& settings) {
  QueryFrame frame{.frame = number, .real = std::move(real)};
  frame.scored = scored_letters(number, frame.real);
  frame.masked = frame.scored;
  mask(frame.masked, find_masks(query, number, frame.scored, settings), residue('X'));
  if (!settings.soft_masking) frame.scored = frame.masked;
  return frame;
}

std::vector<Range> joined_ranges(const Query& query, int frame, std::vector<Interval> masks,
                                 const Settings& settings) {
  for (Interval& one : masks) one = letters_of({frame, one.begin, one.end}, query.letters.size());
  std::ranges::sort(masks, {}, &Interval::begin);
  // As in BLAST+, only blastn joins masks that touch.
  const std::uint64_t reach = settings.program == Program::kBlastn ? 1 : 0;
  std::vector<Range> ranges;
  for (const auto& [begin, end] : masks) {
    const Range range{query.skipped + begin + 1, query.skipped + end};
    if (ranges.empty() || range.first > ranges.back().last + reach) ranges.push_back(range);
    ranges.back().last = std::max(ranges.back().last, range.last);
  }
  return ranges;
}

}  // namespace

std::vector<Letter> without_case(const Query& query) {
  std::vector<Letter> letters = query.letters;
  for (Letter& letter : letters) letter &= ~kLowerCase;
  return letters;
}

std::vector<Interval> find_masks(const Query& query, int frame, Letters letters, const Settings& settings) {
  std::vector<Interval> masks;
  if (settings.dust) masks = find_dust_regions(letters, *settings.dust);
  if (settings.seg) masks = find_seg_regions(letters, *settings.seg);
  if (settings.lcase_masking)
    std::ranges::copy(lower_case_runs(query.letters, frame), std::back_inserter(masks));
  return masks;
}

QueryFrame prepare_protein(const Query& query, const Settings& settings) {
  return make_frame(query, 0, without_case(query), settings);
}

std::vector<QueryFrame> prepare_frames(const Query& query, const Settings& settings,
                                       const GeneticCode& code) {
  std::vector<QueryFrame> frames;
  frames.reserve(settings.traits().translates_queries() ? kFrames.size() : 1);
  for_each_frame(query, settings, code, [&](int frame, std::vector<Letter> real) {
    frames.push_back(make_frame(query, frame, std::move(real), settings));
  });
  return frames;
}

std::vector<FrameMasks> list_masks(const Query& query, const Settings& settings, const GeneticCode& code) {
  std::vector<FrameMasks> list;
  for_each_frame(query, settings, code, [&](int frame, const std::vector<Letter>& real) {
    std::vector<Interval> masks = find_masks(query, frame, scored_letters(frame, real), settings);
    if (!masks.empty()) list.push_back({frame, joined_ranges(query, frame, std::move(masks), settings)});
  });
  return list;
}

}  // namespace shardblast
