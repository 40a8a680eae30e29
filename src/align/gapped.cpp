#include "align/gapped.hpp"

#include <algorithm>
#include <limits>

#include "kernels/smith_waterman/contract.hpp"

namespace shardblast {
namespace {

using kernels::Ray;
using kernels::Run;
using kernels::Step;

Side extend_side(const AnchorJob& job, Point from, Ray (*ray)(Letters, std::size_t)) {
  return extend_rays({ray(job.query.letters, from.query), ray(job.subject, from.subject), job.query.rows,
                      job.gaps, job.x_drop, job.detail == Detail::kPath});
}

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

Side extend_rays(const kernels::ExtensionJob& job) {
  kernels::Extension found = kernels::cpu::extend(job);
  return {found.score, {found.query_letters, found.subject_letters}, std::move(found.path)};
}

Alignment join(const Side& left, Point middle, const Side& right, GapCosts gaps) {
  Alignment alignment{.score = left.score + right.score,
                      .begin = {middle.query - left.letters.query, middle.subject - left.letters.subject},
                      .end = {middle.query + right.letters.query, middle.subject + right.letters.subject},
                      .seed = {middle.query - 1, middle.subject - 1},
                      .path = {left.path.rbegin(), left.path.rend()}};
  if (!left.path.empty() && !right.path.empty() && left.path.front().step != Step::kPair &&
      left.path.front().step == right.path.front().step) {
    alignment.score += gaps.open;  // both sides paid to open the same gap
  }
  for (const Run& run : right.path) kernels::append(alignment.path, run);
  drop_end_gaps(alignment, gaps);
  return alignment;
}

Alignment extend_anchor(const AnchorJob& job) {
  const Point middle{job.anchor.query + 1, job.anchor.subject + 1};
  return join(extend_side(job, middle, Ray::backward), middle, extend_side(job, middle, Ray::forward),
              job.gaps);
}

Alignment align_optimally(const OptimumJob& job) {
  const kernels::LocalEnd last =
      kernels::cpu::find_local_end(job.query, job.subject, job.gaps, job.known_score);
  const Point end{last.query_end, last.subject_end};
  // No part of the optimum falls by more than its whole score, so the doubling ends.
  Side left;
  for (std::int32_t x_drop = job.x_drop; left.score < last.score; x_drop *= 2)
    left = extend_side({job.query, job.subject, job.gaps, x_drop, end, Detail::kPath}, end, Ray::backward);
  Alignment alignment = join(left, end, {}, job.gaps);
  std::int32_t best = std::numeric_limits<std::int32_t>::min();
  walk(alignment, [&](Point at, const Run& run) {
    if (run.step != Step::kPair) return;
    const AnchorChoice choice = choose_anchor(job.query, at, job.subject.subspan(at.subject, run.length));
    if (choice.score > best) {
      best = choice.score;
      alignment.seed = choice.anchor;
    }
  });
  return alignment;
}

AnchorChoice choose_anchor(const Profile& query, Point begin, Letters run) {
  constexpr std::size_t kStretch = 11;
  const auto score = [&](std::size_t at) { return query[begin.query + at][run[at]]; };
  std::int32_t sum = 0;
  for (std::size_t at = 0; at < std::min(run.size(), kStretch); ++at) sum += score(at);
  std::int32_t best = sum;
  std::size_t offset = std::min(run.size(), kStretch) / 2;
  for (std::size_t at = kStretch; at < run.size(); ++at) {
    sum += score(at) - score(at - kStretch);
    if (sum > best) {
      best = sum;
      offset = at - kStretch / 2;
    }
  }
  return {{begin.query + offset, begin.subject + offset}, best};
}

}  // namespace shardblast
