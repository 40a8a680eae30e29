// The GPU's forms of the block filter. Each sets a bit for every pair that passes.
#pragma once

#include <cstdint>

#include "kernels/cuda/runtime.hpp"
#include "kernels/cuda/subject_order.hpp"
#include "kernels/panel.hpp"

namespace shardblast::kernels::cuda {

/// A bit for each query and each place in the order of subjects.
struct SurvivorBits {
  std::uint32_t* words;
  std::uint32_t words_per_query;
};

/// Pointers are to device memory.
struct FilterJob {
  OrderedSubjects subjects;
  const Panel* panels;
  std::uint32_t panel_count;
  std::uint32_t* claimed;  ///< for each panel, the work that has been taken; starts at zero
  SurvivorBits survivors;
  FilterMatrix matrix;
};

/// For any GPU.
void filter_in_shared_memory(const FilterJob& job, const Gpu& gpu, const Stream& stream);

/// For the sparse integer tensor cores of Ampere and later GPUs.
class WarpFilter {
 public:
  static bool runs_on(const Gpu& gpu);
  /// With too little room for the columns that sweeps pass on, fewer multiprocessors work.
  explicit WarpFilter(std::uint64_t carry_bytes) : carry_bytes_(carry_bytes) {}
  void run(const FilterJob& job, const Gpu& gpu, DeviceArray<std::uint8_t>& scratch,
           const Stream& stream) const;

 private:
  std::uint64_t carry_bytes_;
};

/// For Hopper's sparse FP8 tensor cores.
class WarpgroupFilter {
 public:
  static bool runs_on(const Gpu& gpu);
  /// With too little room for the rows that tiles pass on, fewer multiprocessors work.
  explicit WarpgroupFilter(std::uint64_t carry_bytes) : carry_bytes_(carry_bytes) {}
  void run(const FilterJob& job, const Gpu& gpu, DeviceArray<std::uint8_t>& scratch, const Stream& stream);

 private:
  std::uint64_t carry_bytes_;
  DeviceArray<std::uint32_t> first_blocks_;
  DeviceArray<std::uint8_t> codes_;
};

}  // namespace shardblast::kernels::cuda
