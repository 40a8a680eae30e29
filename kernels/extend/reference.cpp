#include "kernels/extend/contract.hpp"

#include <algorithm>
#include <vector>

#include "kernels/extend/traceback.hpp"

namespace shardblast::kernels::reference {
namespace {

struct Cell {
  std::int32_t score = kDeadCell;
  std::int32_t query_gap = kDeadCell;  ///< the best score that ends with a query letter against a gap
};

/// A row's cells from its first live one to its last.
struct Row {
  std::size_t first = 0;
  std::vector<Cell> cells;

  [[nodiscard]] std::size_t end() const { return first + cells.size(); }
  [[nodiscard]] Cell at(std::size_t j) const { return j >= first && j < end() ? cells[j - first] : Cell{}; }
};

Row next_row(const ExtensionJob& job, std::size_t i, const Row& above, std::int32_t lowest) {
  Row row{.first = above.first, .cells = {}};
  std::int32_t subject_gap = kDeadCell;
  for (std::size_t j = above.first; j <= job.subject.size(); ++j) {
    Cell cell;
    cell.query_gap = std::max(above.at(j).score - job.gaps.first(), above.at(j).query_gap - job.gaps.extend);
    cell.score = i == 0 && j == 0 ? 0 : std::max(cell.query_gap, subject_gap);
    if (i > 0 && j > 0) {
      cell.score = std::max(cell.score, above.at(j - 1).score + job.row(i - 1)[job.subject[j - 1]]);
    }
    if (cell.score < lowest) cell = {};
    subject_gap = std::max(cell.score - job.gaps.first(), subject_gap - job.gaps.extend);
    if (cell.score == kDeadCell && j >= above.end()) break;
    if (cell.score == kDeadCell && row.cells.empty()) {
      ++row.first;
    } else {
      row.cells.push_back(cell);
    }
  }
  while (!row.cells.empty() && row.cells.back().score == kDeadCell) row.cells.pop_back();
  return row;
}

}  // namespace

Extension extend(const ExtensionJob& job) {
  Extension best;
  std::vector<Row> rows;
  Row row;
  for (std::uint32_t i = 0; i <= job.query.size(); ++i) {
    row = next_row(job, i, row, best.score - job.x_drop);
    if (row.cells.empty()) break;
    for (std::size_t j = row.first; j < row.end(); ++j) {
      if (row.at(j).score > best.score) best = {row.at(j).score, i, static_cast<std::uint32_t>(j), {}};
    }
    if (job.wants_path) rows.push_back(row);
  }
  if (job.wants_path) {
    best.path = trace_back(job, best, [&](std::size_t i, std::size_t j) { return rows[i].at(j).score; });
  }
  return best;
}

}  // namespace shardblast::kernels::reference
