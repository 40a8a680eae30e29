#include "align/gapped.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace shardblast {
namespace {

using kernels::Run;
using kernels::Step;

/// A side that is empty can leave the other's first gap at an end.
void drop_end_gaps(Alignment& alignment, GapCosts gaps) {
  const auto drop = [&](const Run& run, Point& edge, int direction) {
    (run.step == Step::kQueryOnly ? edge.query : edge.subject) += direction * std::int64_t{run.length};
    alignment.score += gaps.open + std::int64_t{gaps.extend} * run.length;
  };
  kernels::Path& path = alignment.path;
  for (; !path.empty() && path.back().step != Step::kPair; path.pop_back())
    drop(path.back(), alignment.end, -1);
  for (; !path.empty() && path.front().step != Step::kPair; path.erase(path.begin())) {
    drop(path.front(), alignment.begin, 1);
  }
}

}  // namespace

Alignment join(const kernels::BothSides& sides, GapCosts gaps) {
  const auto& [query, subject, left, right, is_refitted] = sides;
  Alignment alignment{.score = std::int64_t{left.score} + right.score,
                      .begin = {query - left.query_letters, subject - left.subject_letters},
                      .end = {query + right.query_letters, subject + right.subject_letters},
                      .seed = {std::uint64_t{query} - 1, std::uint64_t{subject} - 1}};
  alignment.path.reserve(left.path.size() + right.path.size());
  alignment.path.assign(left.path.rbegin(), left.path.rend());
  if (!left.path.empty() && !right.path.empty() && left.path.front().step != Step::kPair &&
      left.path.front().step == right.path.front().step) {
    alignment.score += gaps.open;  // both sides paid to open the same gap
  }
  for (const Run& run : right.path) kernels::append(alignment.path, run);
  drop_end_gaps(alignment, gaps);
  return alignment;
}

void sort_seeds(std::vector<kernels::Gapless>& seeds) {
  std::ranges::sort(seeds, {}, [](const kernels::Gapless& seed) {
    return std::pair(std::uint64_t{~static_cast<std::uint32_t>(seed.score)} << 32 | seed.subject,
                     std::uint64_t{~seed.length} << 32 | seed.query);
  });
}

Point choose_anchor(const Alignment& alignment, const Profile& query, Letters subject) {
  AnchorChoice best{alignment.seed, std::numeric_limits<std::int32_t>::min()};
  walk(alignment, [&](Point at, const Run& run) {
    if (run.step != Step::kPair) return;
    const AnchorChoice choice = choose_anchor(query, at, subject.subspan(at.subject, run.length));
    if (choice.score > best.score) best = choice;
  });
  return best.anchor;
}

AnchorChoice choose_anchor(const Profile& query, Point begin, Letters run) {
  constexpr std::size_t kStretch = 11;
  const Profile part = query.part(begin.query, run.size());
  const std::size_t first = std::min(run.size(), kStretch);
  std::array<std::int32_t, 16> recent{};
  const auto score = [&](std::size_t at) { return recent[at % recent.size()] = part[at][run[at]]; };
  // The highest sum, and of equals the first, without a branch that could not be predicted.
  const auto rated = [](std::int64_t sum, std::size_t middle) {
    return sum << 32 | ~static_cast<std::uint32_t>(middle);
  };
  std::int32_t sum = 0;
  for (std::size_t at = 0; at < first; ++at) sum += score(at);
  std::int64_t best = rated(sum, first / 2);
  for (std::size_t at = kStretch; at < run.size(); ++at) {
    sum += score(at) - recent[(at - kStretch) % recent.size()];
    best = std::max(best, rated(sum, at - kStretch / 2));
  }
  const std::uint32_t offset = ~static_cast<std::uint32_t>(best);
  return {{begin.query + offset, begin.subject + offset}, static_cast<std::int32_t>(best >> 32)};
}

}  // namespace shardblast
