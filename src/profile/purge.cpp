#include "profile/purge.hpp"

#include <algorithm>

namespace shardblast {
namespace {

constexpr double kNearIdentity = 0.94;
constexpr Letter kX = residue('X');

struct Purged {
  explicit Purged(StackRow& stacked)
      : row(&stacked), runs(stacked.runs()), xs(std::ranges::count(stacked.cells, kX)) {}

  StackRow* row;
  std::vector<Interval> runs;
  std::int64_t xs;
};

/// Columns with an X do not count, and those that open a stretch stay, unless it opens the query.
void purge_stretch(const StackRow& earlier, StackRow& later, Interval stretch, double least_identity) {
  std::uint64_t first = 0;
  std::uint64_t counted = 0;
  std::uint64_t identical = 0;
  for (std::uint64_t column = stretch.begin; column < stretch.end; ++column) {
    const Letter a = earlier.at(column);
    const Letter b = later.at(column);
    if (a == kX || b == kX) continue;
    if (counted++ == 0 && stretch.begin > 0) first = column;
    identical += static_cast<int>(a == b);
  }
  if (counted == 0 || static_cast<double>(identical) / static_cast<double>(counted) < least_identity) return;
  for (std::uint64_t column = std::max(first, later.begin); column < std::min(stretch.end, later.end());
       ++column)
    later.cells[column - later.begin] = kAbsent;
}

/// Whether two rows differ in more than `most` of these columns, which must lie within both.
bool differ_in_more(const StackRow& a, const StackRow& b, Interval columns, std::int64_t most) {
  constexpr std::size_t kAtOnce = 32;  // most pairs need no more, and the compiler makes vectors of them
  if (columns.begin >= columns.end) return most < 0;
  const Letter* first = &a.cells[columns.begin - a.begin];
  const Letter* second = &b.cells[columns.begin - b.begin];
  std::size_t left = columns.end - columns.begin;
  for (; left >= kAtOnce && most >= 0; left -= kAtOnce, first += kAtOnce, second += kAtOnce) {
    std::uint8_t count = 0;
    for (std::size_t at = 0; at < kAtOnce; ++at) count += static_cast<std::uint8_t>(first[at] != second[at]);
    most -= count;
  }
  for (std::size_t at = 0; at < left && most >= 0; ++at) most -= static_cast<int>(first[at] != second[at]);
  return most < 0;
}

bool surely_differ(const Purged& a, const Purged& b, Interval stretch) {
  const std::uint64_t begin = std::max({stretch.begin, a.row->begin, b.row->begin});
  const std::uint64_t end = std::max(begin, std::min({stretch.end, a.row->end(), b.row->end()}));
  const auto length = static_cast<std::int64_t>(stretch.end - stretch.begin);
  const std::int64_t allowed = length / 16 + a.xs + b.xs;  // a little over 6%
  return differ_in_more(*a.row, *b.row, {begin, end},
                        allowed - length + static_cast<std::int64_t>(end - begin));
}

/// Over each stretch where either is present.
void purge_pair(const Purged& earlier, Purged& later) {
  bool may_have_changed = false;
  std::span<const Interval> a = earlier.runs;
  std::span<const Interval> b = later.runs;
  while (!a.empty() && !b.empty()) {
    const std::uint64_t begin = std::min(a.front().begin, b.front().begin);
    Interval stretch{begin, begin};
    const auto extend = [&](std::span<const Interval>& runs) {
      if (runs.empty() || runs.front().begin > stretch.end) return false;
      stretch.end = std::max(stretch.end, runs.front().end);
      runs = runs.subspan(1);
      return true;
    };
    while (extend(a) || extend(b)) {
    }
    if (surely_differ(earlier, later, stretch)) continue;
    purge_stretch(*earlier.row, *later.row, stretch, kNearIdentity);
    may_have_changed = true;
  }
  if (may_have_changed) later.runs = later.row->runs();
}

}  // namespace

void purge(Letters query, Stack& stack) {
  const StackRow master{.cells = {query.begin(), query.end()}};
  std::vector<Purged> rows;
  rows.reserve(stack.size());
  for (StackRow& row : stack) {
    for (const Interval& run : row.runs()) purge_stretch(master, row, run, 1);
    rows.emplace_back(row);
  }
  // Neighbours first, as in BLAST+: a row that is purged purges no other.
  for (std::size_t distance = 1; distance < rows.size(); ++distance) {
    for (std::size_t at = 0; at + distance < rows.size(); ++at) purge_pair(rows[at], rows[at + distance]);
  }
}

}  // namespace shardblast
