// Greedy extension by one warp: a lane takes a diagonal, and two levels lie in shared memory.
#pragma once

#include <climits>

#include "kernels/common/cuda/warp.cuh"
#include "kernels/greedy/contract.hpp"

namespace shardblast::kernels::cuda {

inline constexpr int kGreedyDiagonals = 256;
inline constexpr int kGreedyLag = 128;

/// Both are rings.
struct GreedyRoom {
  std::int32_t points[2][kGreedyDiagonals];
  std::int32_t best[kGreedyLag];
};

/// What the next level's band depends on, gathered over a level from its low side up.
struct LiveDiagonals {
  int low = INT_MAX;
  int high = INT_MIN;
  bool query_ended = false;
  bool subject_ended = false;

  __device__ void add(int first, unsigned live, unsigned ends_query, unsigned ends_subject) {
    if (live == 0) return;
    high = first + highest_lane(live) - static_cast<int>(ends_query >> highest_lane(live) & 1);
    if (ends_subject != 0) {
      live &= ~1U << highest_lane(ends_subject);
      low = INT_MAX;
    }
    if (low == INT_MAX && live != 0) low = first + lowest_lane(live);
    query_ended = query_ended || ends_query != 0;
    subject_ended = subject_ended || ends_subject != 0;
  }
};

/// False if the band is too wide, or there are more than `most_levels`. `steps` is null, or has
/// kGreedyDiagonals for each level; the one that leads to diagonal k of level d is then steps[d *
/// kGreedyDiagonals + k % that].
// NOLINTNEXTLINE(readability-function-cognitive-complexity): one loop, whose state stays in registers
__device__ inline bool extend_greedily(const BaseRays& rays, const GreedyRules& rules, GreedyRoom& room,
                                       Step* steps, int most_levels, Side& side) {
  constexpr int kRing = kGreedyDiagonals - 1;
  constexpr int kHighestScore = 1 << 29;
  const int lane = lane_index();
  const int lag = rules.lag();
  side.query = side.subject = side.first_run = side.run.length = rays.matches(0, 0);
  side.score = 2 * std::int64_t{rules.half_match} * side.first_run;
  if (side.query == rays.query.length || side.subject == rays.subject.length) return true;
  const std::int64_t most_extent =
      2 * (std::int64_t{lesser(rays.query.length, rays.subject.length)} + most_levels);
  if (lag >= kGreedyLag ||
      most_extent * rules.half_match + std::int64_t{most_levels} * rules.difference > kHighestScore)
    return false;

  int best = static_cast<int>(side.score);
  __syncwarp();
  if (lane == 0) {
    room.points[0][0] = static_cast<int>(side.first_run);
    room.best[0] = best;
  }
  LiveDiagonals live{0, 0};
  for (int d = 1; live.low <= live.high && d <= rules.last_level; ++d) {
    const int low = live.subject_ended ? live.low : live.low - 1;
    const int high = live.query_ended ? live.high : live.high + 1;
    if (d >= most_levels || high - low >= kGreedyDiagonals) return false;
    __syncwarp();
    const int needed =
        (d >= lag ? room.best[(d - lag) % kGreedyLag] : 0) - rules.x_drop + rules.difference * d;
    const std::int32_t* before = room.points[(d - 1) & 1];
    const auto reach = [&](int k) { return k > low && k < high ? before[k & kRing] : kDropped; };
    live.low = INT_MAX;
    live.high = INT_MIN;
    for (int first = low; first <= high; first += kWarp) {
      const int k = first + lane;
      const int below = reach(k - 1);
      const int same = reach(k);
      const int above = reach(k + 1);
      const int start = max(max(same, above) + 1, below);
      const bool is_live = start >= 0 && (2 * start + k) * rules.half_match >= needed;
      const int run = is_live ? static_cast<int>(rays.matches(start + k, start)) : 0;
      const int j = is_live ? start + run : kDropped;
      if (k <= high) room.points[d & 1][k & kRing] = j;
      if (steps != nullptr && is_live)
        steps[d * kGreedyDiagonals + (k & kRing)] = greedy_step(below, same, above);
      live.add(first, ballot(is_live), ballot(is_live && j + k == static_cast<int>(rays.query.length)),
               ballot(is_live && j == static_cast<int>(rays.subject.length)));

      const int score = is_live ? (2 * j + k) * rules.half_match - d * rules.difference : INT_MIN;
      if (ballot(score > best || (score == best && static_cast<int>(side.differences) < d)) != 0) {
        best = warp_max(score);
        const int winner = lowest_lane(ballot(score == best));
        side.subject = from_lane(j, winner);
        side.query = side.subject + first + winner;
        side.differences = d;
      }
      if (ballot(run > static_cast<int>(side.run.length)) != 0) {
        side.run.length = warp_max(run);
        const int winner = lowest_lane(ballot(run == static_cast<int>(side.run.length)));
        side.run.subject = from_lane(start, winner);
        side.run.query = side.run.subject + first + winner;
      }
    }
    if (lane == 0) room.best[d % kGreedyLag] = best;
  }
  side.score = best;
  return true;
}

/// Calls `emit(run)` in every lane, from the edge outward. It moves each level's step to the level's start.
template <class Emit>
__device__ void trace_greedily(const BaseRays& rays, Step* steps, Side& side, const Emit& emit) {
  __syncwarp();
  if (lane_index() == 0) {
    auto k = static_cast<int>(side.query - side.subject);
    for (auto d = static_cast<int>(side.differences); d > 0; --d) {
      const Step step = steps[d * kGreedyDiagonals + (k & (kGreedyDiagonals - 1))];
      steps[d * kGreedyDiagonals] = step;
      k = diagonal_before(k, step);
    }
  }
  __syncwarp();
  side.identities = replay(rays, side, [&](std::uint32_t d) { return steps[d * kGreedyDiagonals]; }, emit);
  __syncwarp();
}

}  // namespace shardblast::kernels::cuda
