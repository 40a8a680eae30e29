// Recovers an extension's path from its cell scores alone, so that kernels store no direction bits.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "kernels/alignment.hpp"

namespace shardblast::kernels {

inline constexpr std::int32_t kDeadCell = std::numeric_limits<std::int32_t>::min() / 2;

/// `cell(i, j)` is the score after i query and j subject letters, or kDeadCell. Ties go as in BLAST+: a pair
/// before a gap in the subject before a gap in the query, and a longer gap before a shorter. A job that
/// prefers gaps takes the pair last, which puts each gap as far out as megablast's greedy extension does.
template <class Cell>
Path trace_back(const ExtensionJob& job, const Extension& end, const Cell& cell) {
  // A gap ends in a live cell: within the X-drop of earlier rows, which its own row beats by one pair at
  // most.
  const auto longest_gap = [&](std::int32_t gain) {
    return static_cast<std::uint32_t>((job.x_drop + gain) / job.gaps.extend);
  };
  Path path;
  std::uint32_t i = end.query_letters;
  std::uint32_t j = end.subject_letters;
  std::int32_t score = end.score;
  const auto gap_fits = [&](std::int32_t before, std::uint32_t length) {
    return before - job.gaps.open - static_cast<std::int32_t>(length) * job.gaps.extend == score;
  };
  while (i > 0 && j > 0) {
    if (job.prefers_gaps && (gap_fits(cell(i - 1, j), 1) || gap_fits(cell(i, j - 1), 1))) {
      const bool is_query_only = gap_fits(cell(i - 1, j), 1);
      append(path, {is_query_only ? Step::kQueryOnly : Step::kSubjectOnly, 1});
      --(is_query_only ? i : j);
      score += job.gaps.extend;
      continue;
    }
    const std::int32_t diagonal = cell(i - 1, j - 1);
    if (diagonal + (*job.matrix)[job.query[i - 1]][job.subject[j - 1]] == score) {
      append(path, {Step::kPair, 1});
      --i, --j;
      score = diagonal;
      continue;
    }
    std::uint32_t length = std::min(i, longest_gap(0));
    while (length > 0 && !gap_fits(cell(i - length, j), length)) --length;
    if (length > 0) {
      append(path, {Step::kQueryOnly, length});
      i -= length;
    } else {
      length = std::min(j, longest_gap(std::max<int>(0, std::ranges::max((*job.matrix)[job.query[i - 1]]))));
      while (!gap_fits(cell(i, j - length), length)) --length;
      append(path, {Step::kSubjectOnly, length});
      j -= length;
    }
    score = cell(i, j);
  }
  append(path, {Step::kQueryOnly, i});
  append(path, {Step::kSubjectOnly, j});
  std::ranges::reverse(path);
  return path;
}

}  // namespace shardblast::kernels
