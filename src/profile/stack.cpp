#include "profile/stack.hpp"

#include <algorithm>
#include <array>

namespace shardblast {
namespace {

constexpr auto kCells = [] {
  std::array<Letter, 256> cells{};
  cells.fill(kAbsent);
  for (const char symbol : kProteinSymbols) cells.at(symbol) = residue(symbol);
  cells['-'] = kGap;
  return cells;
}();

}  // namespace

Letter cell_of(char symbol) { return kCells[static_cast<unsigned char>(symbol)]; }

std::vector<Interval> StackRow::runs() const {
  std::vector<Interval> found;
  const auto is_present = [](Letter cell) { return cell != kAbsent; };
  for (auto from = cells.begin(); (from = std::find_if(from, cells.end(), is_present)) != cells.end();) {
    const auto to = std::find(from, cells.end(), kAbsent);
    found.push_back({begin + (from - cells.begin()), begin + (to - cells.begin())});
    from = to;
  }
  return found;
}

StackRow stack_hsps(std::span<const Hsp> hsps) {
  StackRow row{.begin = std::ranges::min_element(hsps, {}, &Hsp::query_start)->query_start - 1};
  row.cells.assign(std::ranges::max_element(hsps, {}, &Hsp::query_end)->query_end - row.begin, kAbsent);
  for (const Hsp& hsp : hsps) {
    std::size_t column = hsp.query_start - 1;
    for (std::size_t at = 0; at < hsp.query_row.size(); ++at) {
      if (hsp.query_row[at] == '-') continue;
      if (Letter& cell = row.cells[column++ - row.begin]; cell == kAbsent)
        cell = cell_of(hsp.subject_row[at]);
    }
  }
  return row;
}

}  // namespace shardblast
