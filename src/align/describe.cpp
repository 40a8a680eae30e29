#include "align/describe.hpp"

#include <algorithm>

namespace shardblast {

bool is_positive(const ScoreMatrix& matrix, Letter a, Letter b) {
  constexpr Letter kJ = residue('J');
  // Without branches, which a column's letters would defeat.
  return (static_cast<int>(a == b) |
          (static_cast<int>(matrix[a][b] > 0) & static_cast<int>(a != kJ) & static_cast<int>(b != kJ))) != 0;
}

Hsp describe(const Alignment& alignment, const Pairing& pairing, std::string_view symbols) {
  using kernels::Step;
  Hsp hsp{.query_start = alignment.begin.query + 1,
          .query_end = alignment.end.query,
          .subject_start = alignment.begin.subject + 1,
          .subject_end = alignment.end.subject};
  for (const kernels::Run& run : alignment.path) hsp.length += run.length;
  if (!symbols.empty()) hsp.query_row = hsp.subject_row = std::string(hsp.length, '-');
  std::ptrdiff_t column = 0;
  walk(alignment, [&](Point at, const kernels::Run& run) {
    if (run.step == Step::kPair) {
      std::uint32_t identities = 0;
      std::uint32_t positives = 0;
      for (std::uint32_t offset = 0; offset < run.length; ++offset) {
        const Letter a = pairing.query[at.query + offset];
        const Letter b = pairing.subject[at.subject + offset];
        identities += static_cast<int>(a == b);
        positives += static_cast<int>(is_positive(*pairing.matrix, a, b));
      }
      hsp.identities += identities;
      hsp.positives += positives;
    } else {
      hsp.gaps += run.length;
      ++hsp.gap_opens;
    }
    if (symbols.empty()) return;
    const auto spell = [&](Letters letters, std::uint64_t start, std::string& row) {
      std::ranges::transform(letters.subspan(start, run.length), row.begin() + column,
                             [symbols](Letter letter) { return symbols[letter]; });
    };
    if (run.step != Step::kSubjectOnly) spell(pairing.query, at.query, hsp.query_row);
    if (run.step != Step::kQueryOnly) spell(pairing.subject, at.subject, hsp.subject_row);
    column += run.length;
  });
  return hsp;
}

}  // namespace shardblast
