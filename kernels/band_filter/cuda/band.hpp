// The band filter on a GPU. Sets a bit for every pair that passes.
#pragma once

#include <cstdint>

#include "kernels/block_filter/cuda/forms.hpp"
#include "kernels/gpu.hpp"

namespace shardblast::kernels::cuda {

/// 16 columns of a panel.
struct Stripe {
  std::uint32_t query;
  std::int32_t query_term;
  std::uint32_t first_quad;  ///< of the query, in the profile that Smith-Waterman reads
  std::uint32_t quads;       ///< likewise
  std::uint32_t position;    ///< in the query
  bool starts_window;
};

/// Counters in device memory, which start at zero.
struct BandCounters {
  unsigned long long claimed;
  std::uint32_t listed;
};

/// A task is so many of a stripe's marks.
inline constexpr std::uint32_t kMarksPerTask = 64;

/// Pointers are to device memory.
struct BandJob {
  OrderedSubjects subjects;
  const Stripe* stripes;
  std::uint32_t stripe_count;
  BitMatrix marks;       ///< as the block filter left them; fewer than 2^32
  std::uint32_t* tasks;  ///< room for each task's first bit
  BandCounters* counters;
  const std::uint8_t* profile;
  GapCosts gaps;
  BitMatrix survivors;
};

void filter_bands(const BandJob& job, const Gpu& gpu, ScoreForm form, const Stream& stream);

}  // namespace shardblast::kernels::cuda
