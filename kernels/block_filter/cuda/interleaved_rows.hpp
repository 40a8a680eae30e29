// Subject letters for the tensor cores: a thread's operand for one block is one word.
#pragma once

#include <cstdint>

#include "kernels/common/cuda/runtime.hpp"
#include "kernels/protein_scan/cuda/subject_order.hpp"

namespace shardblast::kernels::cuda {

/// A warp takes 16 of a group's rows.
inline constexpr std::uint32_t kGroupThreads = 2 * kGroupRows;

/// Device pointers.
struct InterleavedRows {
  /// For each group, block and thread; see operands.cuh. One block more may be read.
  const std::uint32_t* codes;
  const std::uint32_t* first_blocks;  ///< of each group
};

class RowInterleaver {
 public:
  /// Does nothing again for the same content.
  InterleavedRows interleave(const OrderedSubjects& subjects, const Stream& stream);

 private:
  std::uint64_t content_ = 0;
  DeviceArray<std::uint32_t> first_blocks_;
  DeviceArray<std::uint32_t> codes_;
  DeviceArray<std::uint8_t> scratch_;
};

}  // namespace shardblast::kernels::cuda
