#include "profile/columns.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace shardblast {
namespace {

struct Run {
  Interval columns;
  const Letter* cells;

  [[nodiscard]] const Letter* from(std::size_t column) const { return cells + (column - columns.begin); }
};

/// The rows that are present in a column, as a sweep moves along the query. Their counts are kept up to date,
/// so that a change of rows costs one pass over the block.
class Sweep {
 public:
  explicit Sweep(Letters query) : query_(query), counts_(query.size()) {}

  void add(const Run& run) {
    present_.push_back(run);
    count(run, 1);
  }

  /// True if any did.
  bool drop_those_that_end(std::size_t column) {
    return std::erase_if(present_, [&](const Run& run) {
             if (run.columns.end == column) count(run, -1);
             return run.columns.end == column;
           }) > 0;
  }

  [[nodiscard]] std::size_t rows() const { return present_.size(); }

  void weigh() {
    Interval block{0, query_.size()};
    for (const Run& run : present_)
      block = {std::max(block.begin, run.columns.begin), std::min(block.end, run.columns.end)};
    survey(block);
    weights_.resize(present_.size());
    constexpr std::size_t kAtOnce = 4;  // one sum would wait for each addition
    for (std::size_t first = 0; first < present_.size(); first += kAtOnce) {
      const std::size_t count = std::min(kAtOnce, present_.size() - first);
      std::array<const Letter*, kAtOnce> cells{};
      for (std::size_t row = 0; row < kAtOnce; ++row)
        cells[row] = present_[first + std::min(row, count - 1)].from(block.begin);
      std::array<double, kAtOnce> sums{};
      for (std::size_t at = 0; at < block.end - block.begin; ++at) {
        for (std::size_t row = 0; row < kAtOnce; ++row) sums[row] += shares_[at][cells[row][at]];
      }
      std::copy_n(sums.begin(), count, &weights_[first]);
    }
    const double sum = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    for (double& weight : weights_) weight /= sum;
  }

  [[nodiscard]] StackColumn observe(std::size_t at) const {
    StackColumn column = shared_;
    for (std::size_t row = 0; row < present_.size(); ++row)
      column.weights[*present_[row].from(at)] += weights_[row];
    return column;
  }

 private:
  void count(const Run& run, int change) {
    for (std::size_t at = run.columns.begin; at < run.columns.end; ++at)
      counts_[at][run.cells[at - run.columns.begin]] += change;
  }

  void survey(Interval block) {
    const std::size_t width = block.end - block.begin;
    shares_.resize(std::max(shares_.size(), width));
    std::array<std::size_t, kStandardResidues + 1> with_letters{};
    double symbols = 0;
    for (std::size_t at = 0; at < width; ++at) {
      const auto& counts = counts_[block.begin + at];
      const auto distinct = static_cast<int>(kCellKinds - std::ranges::count(counts, 0));
      for (int cell = 0; cell < kCellKinds; ++cell)
        shares_[at][cell] = 1 / (static_cast<double>(distinct) * std::max(counts[cell], 1));
      const int letters =
          distinct - static_cast<int>(counts[kGap] > 0) - static_cast<int>(counts[residue('X')] > 0);
      ++with_letters.at(std::min(letters, kStandardResidues));
      symbols += distinct;
    }
    const std::size_t known = width - std::ranges::count(query_.subspan(block.begin, width), residue('X'));
    const std::size_t half = (width + 1) / 2;
    std::size_t letters = 0;
    for (std::size_t count = kStandardResidues, left = half; count > 0; --count) {
      const std::size_t taken = std::min(left, with_letters.at(count));
      letters += taken * count;
      left -= taken;
    }
    shared_ = {.rows = static_cast<std::uint32_t>(present_.size()),
               .variety = static_cast<double>(letters) / static_cast<double>(half),
               .symbols = symbols / static_cast<double>(std::max<std::size_t>(known, 1))};
  }

  Letters query_;
  std::vector<Run> present_;
  std::vector<std::array<int, kCellKinds>> counts_;
  std::vector<std::array<double, kCellKinds>> shares_;  ///< what a cell earns its row, in the block's columns
  std::vector<double> weights_;
  StackColumn shared_;
};

}  // namespace

std::vector<StackColumn> weigh_columns(Letters query, const Stack& stack, bool counts_query) {
  std::vector<Run> runs;
  if (counts_query) runs.push_back({{0, query.size()}, query.data()});
  for (const StackRow& row : stack) {
    for (const Interval& run : row.runs()) runs.push_back({run, &row.cells[run.begin - row.begin]});
  }
  std::ranges::stable_sort(runs, {}, [](const Run& run) { return run.columns.begin; });

  std::vector<StackColumn> columns(query.size());
  Sweep sweep(query);
  auto next = runs.begin();
  for (std::size_t at = 0; at < query.size(); ++at) {
    bool has_changed = sweep.drop_those_that_end(at);
    for (; next != runs.end() && next->columns.begin == at; has_changed = true) sweep.add(*next++);
    if (sweep.rows() <= (counts_query ? 1 : 0)) continue;
    if (has_changed) sweep.weigh();
    columns[at] = sweep.observe(at);
  }
  return columns;
}

}  // namespace shardblast
