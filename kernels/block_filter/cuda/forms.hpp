// The GPU's forms of the block filter. Each sets a bit for every pair that passes, and marks those that come
// near.
#pragma once

#include <cstdint>

#include "kernels/block_filter/cuda/interleaved_rows.hpp"
#include "kernels/block_filter/panel.hpp"
#include "kernels/common/cuda/runtime.hpp"
#include "kernels/protein_scan/cuda/subject_order.hpp"

namespace shardblast::kernels::cuda {

/// In device memory.
struct BitMatrix {
  std::uint32_t* words;
  std::uint32_t row_words;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t* row(std::size_t number) const {
    return words + number * row_words;
  }
#ifdef __CUDACC__
  __device__ void set(std::uint32_t number, std::uint32_t bit) const {
    atomicOr(row(number) + bit / 32, 1U << bit % 32);
  }
#endif
};

/// Pointers are to device memory.
template <class P>
struct FilterJob {
  OrderedSubjects subjects;
  const P* panels;
  std::uint32_t panel_count;
  std::uint32_t* claimed;  ///< for each panel, the work that has been taken; starts at zero
  BitMatrix survivors;     ///< for each query, the places in the order of subjects
  BitMatrix marks;         ///< for each stripe of the panels, the subject rows that come within its band lead
  JoinedRows profiles;     ///< P::kPositions for each panel
};

/// For any GPU.
void filter_in_shared_memory(const FilterJob<Panel>& job, const Gpu& gpu, const Stream& stream);

/// Device memory for the columns that a kernel passes on to itself. With too little, fewer multiprocessors
/// work.
using CarryRoom = std::span<std::uint8_t>;
inline constexpr std::size_t kLeastCarryRoom = 128 << 10;

/// For the sparse integer tensor cores of Ampere and later GPUs.
using WarpPanel = BasicPanel<kPanelColumns, 16>;
bool can_filter_with_warps(const Gpu& gpu);
void filter_with_warps(const FilterJob<WarpPanel>& job, InterleavedRows rows, CarryRoom room, const Gpu& gpu,
                       const Stream& stream);

/// For Hopper's sparse FP8 tensor cores. The profile fills its shared memory.
using WarpgroupPanel = BasicPanel<4096, 16>;
/// Its profiles must be encoded so.
ByteRow fp8_filter_row(const ScoreRow& row);
bool can_filter_with_warpgroups(const Gpu& gpu);
void filter_with_warpgroups(const FilterJob<WarpgroupPanel>& job, InterleavedRows rows, CarryRoom room,
                            const Gpu& gpu, const Stream& stream);

}  // namespace shardblast::kernels::cuda
