// Recovers an extension's path from its cell scores alone, so that kernels store no direction bits.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <stdexcept>

#include "kernels/extend/contract.hpp"

namespace shardblast::kernels {

inline constexpr std::int32_t kDeadCell = std::numeric_limits<std::int32_t>::min() / 2;

/// The longest gap that explains `cell(i, j)`; it may be empty. Each cell along a gap scores at least what
/// the gap does there, so the search ends at one that does not.
template <class Cell>
[[gnu::always_inline]] inline Run longest_gap(Step step, std::uint32_t i, std::uint32_t j, GapCosts costs,
                                              const Cell& cell) {
  Run longest{step, 0};
  std::uint32_t& place = step == Step::kQueryOnly ? i : j;
  std::int32_t along = cell(i, j);
  for (std::uint32_t length = 1; place > 0; ++length) {
    --place;
    along += costs.extend;
    const std::int32_t before = cell(i, j);
    if (before < along) break;
    if (before == along + costs.open) longest.length = length;
  }
  return longest;
}

/// `cell(i, j)` is the score after i query and j subject letters, or kDeadCell. Ties go as in BLAST+: a pair
/// before a gap in the subject before a gap in the query, and a longer gap before a shorter.
/// It is inlined so that it shares the instruction set of `cell`, and can inline that.
template <class Cell>
[[gnu::always_inline]] inline Path trace_back(const ExtensionJob& job, const Extension& end,
                                              const Cell& cell) {
  Path path;
  std::uint32_t i = end.query_letters;
  std::uint32_t j = end.subject_letters;
  std::int32_t score = end.score;
  while (i > 0 && j > 0) {
    std::uint32_t pairs = 0;
    for (; i > 0 && j > 0; ++pairs, --i, --j) {
      const std::int32_t before = score - job.row(i - 1)[job.subject[j - 1]];
      if (cell(i - 1, j - 1) != before) break;
      score = before;
    }
    append(path, {Step::kPair, pairs});
    if (pairs > 0) continue;
    Run gap = longest_gap(Step::kQueryOnly, i, j, job.gaps, cell);
    i -= gap.length;
    if (gap.length == 0) {
      gap = longest_gap(Step::kSubjectOnly, i, j, job.gaps, cell);
      j -= gap.length;
    }
    if (gap.length == 0) throw std::logic_error("an alignment's cells lead nowhere");
    append(path, gap);
    score = cell(i, j);
  }
  append(path, {Step::kQueryOnly, i});
  append(path, {Step::kSubjectOnly, j});
  std::ranges::reverse(path);
  return path;
}

}  // namespace shardblast::kernels
