// A slab's subjects, longest first, so that those that share a warp end together.
#pragma once

#include <cstdint>

#include "kernels/common/cuda/device_slab.hpp"
#include "kernels/common/cuda/runtime.hpp"

namespace shardblast::kernels::cuda {

/// One window of one subject.
struct SubjectRow {
  std::uint32_t start;  ///< in the slab
  std::uint32_t place;  ///< the subject's, in the order by length
  std::uint16_t length;
  std::int16_t term;  ///< the subject's share of the threshold
};

/// Rows come in whole groups; those that fill the last one are empty.
inline constexpr std::uint32_t kGroupRows = 128;

/// Device pointers.
struct OrderedSubjects {
  const Letter* letters;
  const std::uint32_t* bounds;
  const std::uint32_t* indexes;  ///< by place
  const std::uint32_t* lengths;  ///< by place
  const SubjectRow* rows;
  std::uint32_t count;
  std::uint32_t groups;
  std::uint32_t longest;
  std::uint64_t content;  ///< the slab's
};

class SubjectOrder {
 public:
  /// Does nothing again for the same content and slope.
  OrderedSubjects arrange(const DeviceSlab& slab, std::int32_t threshold_slope, const Stream& stream);

 private:
  OrderedSubjects last_{};
  std::int32_t last_slope_ = 0;
  DeviceArray<std::uint32_t> numbers_;
  DeviceArray<SubjectRow> rows_;
  DeviceArray<std::uint8_t> scratch_;
};

}  // namespace shardblast::kernels::cuda
