// Keeps every level whole, and compares a letter at a time.
#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "kernels/greedy/contract.hpp"

namespace shardblast::kernels::reference {
namespace {

struct Point {
  std::int32_t start;  ///< j before its run of matches
  std::int32_t end;
  Step step;
};
using Level = std::map<std::int32_t, Point>;

std::int32_t count_matches(const BaseRays& rays, std::uint32_t i, std::uint32_t j) {
  std::int32_t run = 0;
  for (; i < rays.query.length && j < rays.subject.length; ++i, ++j, ++run) {
    if (rays.letter(rays.query, i) > 3 || rays.letter(rays.query, i) != rays.letter(rays.subject, j)) break;
  }
  return run;
}

Level next_level(const BaseRays& rays, const Level& before, std::int32_t low, std::int32_t high,
                 std::int64_t least_extent) {
  const auto reach = [&](std::int32_t k) {
    return k > low && k < high && before.contains(k) ? before.at(k).end : kDropped;
  };
  Level level;
  for (std::int32_t k = low; k <= high; ++k) {
    const std::int32_t j = std::max({reach(k - 1), reach(k) + 1, reach(k + 1) + 1});
    if (j >= 0 && 2 * std::int64_t{j} + k >= least_extent)
      level[k] = {j, j + count_matches(rays, j + k, j), greedy_step(reach(k - 1), reach(k), reach(k + 1))};
  }
  return level;
}

void keep_if_best(const GreedyRules& rules, std::int32_t d, std::int32_t k, Point point, Side& side) {
  const std::uint32_t i = point.end + k;
  const std::uint32_t j = point.end;
  const std::int64_t score = std::int64_t{rules.half_match} * (i + j) - std::int64_t{rules.difference} * d;
  if (score > side.score || (score == side.score && std::cmp_greater(d, side.differences))) {
    side.score = score;
    side.query = i;
    side.subject = j;
    side.differences = d;
  }
  if (const std::uint32_t run = point.end - point.start; run > side.run.length)
    side.run = {i - run, j - run, run};
}

void trace(const std::vector<Level>& levels, Side& side, Path& path) {
  Path inward;
  auto k = static_cast<std::int32_t>(side.query - side.subject);
  for (std::size_t d = side.differences + 1; d-- > 0;) {
    const Point point = levels[d].at(k);
    inward.push_back({Step::kPair, static_cast<std::uint32_t>(point.end - point.start)});
    side.identities += inward.back().length;
    if (d > 0) inward.push_back({point.step, 1});
    k = diagonal_before(k, point.step);
  }
  std::ranges::reverse(inward);
  for (const Run run : inward) append(path, run);
}

}  // namespace

Side extend_greedily(const BaseRays& rays, const GreedyRules& rules, Path* path) {
  std::vector<Level> levels{{{0, {0, count_matches(rays, 0, 0), Step::kPair}}}};
  std::vector<std::int64_t> best;
  Side side;
  side.first_run = levels[0][0].end;
  bool query_ended = false;
  bool subject_ended = false;
  for (std::int32_t d = 0;; ++d) {
    const Level& level = levels.back();
    std::int32_t low = INT32_MAX;
    std::int32_t high = INT32_MIN;
    for (const auto& [k, point] : level) {
      const std::uint32_t i = point.end + k;
      const std::uint32_t j = point.end;
      keep_if_best(rules, d, k, point, side);
      low = j == rays.subject.length ? INT32_MAX : std::min(low, k);
      high = i == rays.query.length ? k - 1 : k;
      subject_ended = subject_ended || j == rays.subject.length;
      query_ended = query_ended || i == rays.query.length;
    }
    best.push_back(side.score);
    if (low > high || d >= rules.last_level) break;
    const std::int64_t floor = (d + 1 >= rules.lag() ? best[d + 1 - rules.lag()] : 0) - rules.x_drop;
    const std::int64_t needed = std::max<std::int64_t>(floor + std::int64_t{rules.difference} * (d + 1), 0);
    levels.push_back(next_level(rays, level, subject_ended ? low : low - 1, query_ended ? high : high + 1,
                                divide_up<std::int64_t>(needed, rules.half_match)));
  }
  if (path != nullptr) trace(levels, side, *path);
  return side;
}

}  // namespace shardblast::kernels::reference
