#pragma once

#include <cstdint>

#include "kernels/block_filter/panel.hpp"

namespace shardblast::kernels::cpu {

/// A panel laid out for byte vectors. Column 8 k + c depends only on column 8 (k - 1) + c, so lane k of
/// eight vectors holds columns 8 k to 8 k + 7, and every load from the profile is aligned.
struct alignas(64) PanelProfile {
  static constexpr std::uint32_t kLanes = kPanelColumns / kBlock;
  static constexpr std::uint32_t kShifts = 2 * kBlock - 1;

  PanelProfile(const PackedPanels<Panel>& packed, std::uint32_t index);

  /// [subject letter][j][k]: its score against the panel's position 8 k + j.
  std::int8_t scores[kFilterLetters + 1][kShifts][kLanes];
  /// The most that H may carry into each lane.
  std::int8_t carry_limit[kLanes];
  const Panel* panel;
};

/// A bit for each segment of the panel that reaches its threshold against `subject`.
std::uint32_t passing_segments(const PanelProfile& profile, Letters subject, std::int32_t threshold_slope);

/// The vector instructions that this processor's kernels use.
const char* instruction_set();

}  // namespace shardblast::kernels::cpu
