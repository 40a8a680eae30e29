#include "align/gapped.hpp"

#include <algorithm>
#include <limits>

#include "kernels/smith_waterman/contract.hpp"

namespace shardblast {
namespace {

using kernels::Ray;
using kernels::Run;
using kernels::Step;

Side extend_left(const Pairing& pairing, Point from, std::int32_t x_drop, Detail detail) {
  return extend_rays({Ray::backward(pairing.query, from.query), Ray::backward(pairing.subject, from.subject),
                      pairing.matrix, pairing.gaps, x_drop, detail == Detail::kPath});
}

Side extend_right(const Pairing& pairing, Point from, std::int32_t x_drop, Detail detail) {
  return extend_rays({Ray::forward(pairing.query, from.query), Ray::forward(pairing.subject, from.subject),
                      pairing.matrix, pairing.gaps, x_drop, detail == Detail::kPath});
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

Alignment extend_seed(const Pairing& pairing, Point seed, std::int32_t x_drop, Detail detail) {
  const Point middle{seed.query + 1, seed.subject + 1};
  return join(extend_left(pairing, middle, x_drop, detail), middle,
              extend_right(pairing, middle, x_drop, detail), pairing.gaps);
}

Alignment align_optimally(const Pairing& pairing, std::int32_t score, std::int32_t x_drop) {
  const kernels::LocalEnd last =
      kernels::cpu::find_local_end({pairing.query, pairing.matrix}, pairing.subject, pairing.gaps, score);
  const Point end{last.query_end, last.subject_end};
  // No part of the optimum falls by more than its whole score, so the doubling ends.
  Side left = extend_left(pairing, end, x_drop, Detail::kPath);
  while (left.score < last.score) {
    x_drop *= 2;
    left = extend_left(pairing, end, x_drop, Detail::kPath);
  }
  Alignment alignment = join(left, end, {}, pairing.gaps);
  std::int32_t best = std::numeric_limits<std::int32_t>::min();
  walk(alignment, [&](Point at, const Run& run) {
    if (run.step != Step::kPair) return;
    if (const SeedChoice choice = choose_seed(pairing, at, run.length); choice.score > best) {
      best = choice.score;
      alignment.seed = choice.seed;
    }
  });
  return alignment;
}

SeedChoice choose_seed(const Pairing& pairing, Point begin, std::uint32_t length) {
  constexpr std::uint32_t kStretch = 11;
  const auto score = [&](std::uint32_t at) {
    return (*pairing.matrix)[pairing.query[begin.query + at]][pairing.subject[begin.subject + at]];
  };
  std::int32_t sum = 0;
  for (std::uint32_t at = 0; at < std::min(length, kStretch); ++at) sum += score(at);
  std::int32_t best = sum;
  std::uint32_t offset = length <= kStretch ? length / 2 : kStretch - 1;
  for (std::uint32_t at = kStretch; at < length; ++at) {
    sum += score(at) - score(at - kStretch);
    if (sum > best) {
      best = sum;
      offset = at;
    }
  }
  return {{begin.query + offset, begin.subject + offset}, best};
}

}  // namespace shardblast
