// The GPU's forms of the block filter. Each sets a bit for every pair that passes.
#pragma once

#include <cstdint>

#include "kernels/block_filter/cuda/interleaved_rows.hpp"
#include "kernels/block_filter/panel.hpp"
#include "kernels/common/cuda/runtime.hpp"
#include "kernels/protein_scan/cuda/subject_order.hpp"

namespace shardblast::kernels::cuda {

/// A bit for each query and each place in the order of subjects.
struct SurvivorBits {
  std::uint32_t* words;
  std::uint32_t words_per_query;
};

/// Pointers are to device memory.
template <class P>
struct FilterJob {
  OrderedSubjects subjects;
  const P* panels;
  std::uint32_t panel_count;
  std::uint32_t* claimed;  ///< for each panel, the work that has been taken; starts at zero
  SurvivorBits survivors;
  JoinedRows profiles;  ///< P::kPositions for each panel
};

/// For any GPU.
void filter_in_shared_memory(const FilterJob<Panel>& job, const Gpu& gpu, const Stream& stream);

/// Memory for the columns that a kernel passes on to itself. With too little, fewer multiprocessors work.
struct CarryRoom {
  DeviceArray<std::uint8_t>& memory;
  std::uint64_t most_bytes;
};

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
