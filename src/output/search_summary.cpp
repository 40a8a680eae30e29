#include "output/search_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "align/describe.hpp"
#include "sequence/alphabet.hpp"
#include "shardblast/shardblast.hpp"

namespace shardblast {

std::string SearchSummary::version_line() const {
  std::string name(program);
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  return fmt::format("{} {} [shardblast {}]", name, kBlastVersion, version());
}

std::string_view SearchSummary::reference() const {
  if (is_megablast) {
    return "Zheng Zhang, Scott Schwartz, Lukas Wagner, and Webb\n"
           "Miller (2000), \"A greedy algorithm for aligning DNA sequences\", J\n"
           "Comput Biol 2000; 7(1-2):203-14.";
  }
  return "Stephen F. Altschul, Thomas L. Madden, Alejandro A.\n"
         "Schaffer, Jinghui Zhang, Zheng Zhang, Webb Miller, and David J.\n"
         "Lipman (1997), \"Gapped BLAST and PSI-BLAST: a new generation of\n"
         "protein database search programs\", Nucleic Acids Res. 25:3389-3402.";
}

ScoreScale SearchSummary::gapped_for(const QueryReport& query) const {
  ScoreScale scale = gapped;
  if (query.round.constants.k > 0) scale.k = query.round.constants.k;
  return scale;
}

ScoreScale SearchSummary::ungapped_for(const QueryReport& query) const {
  ScoreScale scale = ungapped;
  if (const ProfileConstants& own = query.round.constants; own.k > 0) {
    scale.lambda = own.ungapped_lambda;
    scale.k = own.ungapped_k;
    scale.entropy = own.ungapped_entropy;
  }
  return scale;
}

std::string SearchSummary::filter() const {
  if (!masks_low_complexity && !masks_softly) return "F";
  return fmt::format("{}{}", masks_low_complexity ? "L;" : "", masks_softly ? "m;" : "");
}

std::uint64_t SearchSummary::searched_length(const QueryReport& query) const {
  if (!query_loc) return query.length;
  return std::min(query_loc->last, query.length) - std::min(query_loc->first - 1, query.length);
}

EffectiveSpace SearchSummary::effective_space(const QueryReport& query) const {
  if (query.space) return *query.space;
  SearchSpace aligned = space;
  if (translates_subject) aligned.letters = std::floor(space.letters / 3);
  return adjust_lengths(gapped, aligned, searched_length(query) / (translates_query ? 3 : 1));
}

std::vector<Letter> SearchSummary::letters_in(const QueryReport& query, Interval range) const {
  std::vector<Letter> letters(range.end - range.begin,
                              query_molecule() == Molecule::kProtein ? residue('X') : kAnyBase);
  const std::uint64_t end = std::min(range.end, query.skipped + query.letters.size());
  for (std::uint64_t at = std::max(range.begin, query.skipped); at < end; ++at)
    letters[at - range.begin] = static_cast<Letter>(query.letters[at - query.skipped] & ~kLowerCase);
  return letters;
}

std::string SearchSummary::masked_row(const QueryReport& query, const Hsp& hsp, MaskedAs style) const {
  std::string row = hsp.query_row;
  const auto masks =
      std::ranges::find(query.masks, translates_query ? hsp.query_frame : 0, &FrameMasks::frame);
  if (masks == query.masks.end()) return row;
  // Masks ascend, so a minus frame is walked from its end.
  if (masks->frame < 0) std::ranges::reverse(row);
  std::uint64_t position = std::min(hsp.query_start, hsp.query_end);
  auto range = std::ranges::lower_bound(masks->ranges, position, {}, &Range::last);
  for (char& letter : row) {
    if (range == masks->ranges.end()) break;
    if (letter == '-') continue;
    if (position >= range->first)
      letter = style == MaskedAs::kX ? 'X' : static_cast<char>(std::tolower(letter));
    position += translates_query ? 3 : 1;
    if (position > range->last) ++range;
  }
  if (masks->frame < 0) std::ranges::reverse(row);
  return row;
}

std::string SearchSummary::midline(const Hsp& hsp) const {
  std::string line(hsp.query_row.size(), ' ');
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char a = hsp.query_row[at];
    const char b = hsp.subject_row[at];
    if (a == b) {
      line[at] = aligns_bases ? '|' : a;
    } else if (!aligns_bases && a != '-' && b != '-' && is_positive(scores, residue(a), residue(b))) {
      line[at] = '+';
    }
  }
  return line;
}

}  // namespace shardblast
