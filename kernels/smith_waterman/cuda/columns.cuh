// One row of Smith-Waterman, in a thread's registers.
//
// Cells are held plus a bias, and H is kept less the cost of opening a gap:
//
//   E = max(E - extend, G above, bias)     H = max(G on the diagonal + score + first, E, F)
//   G = H - first                          F = max(F - extend, G)
//
// So no value is ever negative, and the additions on two packed 16-bit cells are plain 32-bit ones, which run
// beside the maxima on another pipe. The host packs only pairs that cannot overflow.
#pragma once

#include "kernels/smith_waterman/cuda/cells.cuh"
#include "kernels/smith_waterman/cuda/score.hpp"

namespace shardblast::kernels::cuda {

/// A thread's columns, at the last row that it has scored.
template <class Cells, unsigned Quads>
struct Columns {
  static constexpr unsigned kCount = Quads * kQuadLetters;

  __device__ explicit Columns(const GapCells& costs) : gaps(costs), f(gaps.extend) {
#pragma unroll
    for (unsigned c = 0; c < kCount; ++c) g[c] = gaps.extend, e[c] = gaps.bias;
  }

  /// F must be that of the thread to the left, and leaves as this thread's.
  template <unsigned ScoreQuads>
  __device__ __forceinline__ void next_row(const std::uint32_t (&scores)[ScoreQuads][Cells::kSubjects],
                                           std::uint32_t diagonal, std::uint32_t& best) {
    std::uint32_t paired = Cells::add_scores(diagonal, scores[0], 0);
#pragma unroll
    for (unsigned c = 0; c < kCount; ++c) {
      e[c] = Cells::max3(e[c] - gaps.extend, g[c], gaps.bias);
      const std::uint32_t h = Cells::max3(paired, e[c], f);
      if (c + 1 < kCount)
        paired = Cells::add_scores(g[c], scores[(c + 1) / kQuadLetters], (c + 1) % kQuadLetters);
      g[c] = h - gaps.first;
      f = Cells::add_max(f, gaps.less_extend, g[c]);
      if (c % 2 == 1) best = Cells::max3(best, g[c - 1], g[c]);
    }
  }

  const GapCells& gaps;
  std::uint32_t f;
  std::uint32_t g[kCount];
  std::uint32_t e[kCount];
};

}  // namespace shardblast::kernels::cuda
