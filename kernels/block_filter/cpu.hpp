#pragma once

#include <cstdint>
#include <vector>

#include "kernels/block_filter/panel.hpp"

namespace shardblast::kernels::cpu {

/// A segment is a lane.
using LanePanel = BasicPanel<kPanelColumns, kBlock>;

/// A panel laid out for byte vectors. Column 8 k + c depends only on column 8 (k - 1) + c, so lane k of
/// eight vectors holds columns 8 k to 8 k + 7, and every load from the profile is aligned.
struct alignas(64) PanelProfile {
  static constexpr std::uint32_t kLanes = LanePanel::kSegments;
  static constexpr std::uint32_t kShifts = 2 * kBlock - 1;

  PanelProfile(const PackedPanels<LanePanel>& packed, std::uint32_t index);

  /// [subject letter][j][k]: its score against the panel's position 8 k + j.
  std::int8_t scores[kFilterLetters + 1][kShifts][kLanes];
  /// The most that H may carry into each lane.
  std::int8_t carry_limit[kLanes];
  /// Each lane's query term, rounded down to a whole score, less its band lead.
  std::int16_t whole_terms[kLanes];
  /// The first lane of each one's stripe.
  std::uint8_t stripes[kLanes];
  const LanePanel* panel;
};

/// What a subject window comes to against a panel.
struct Verdicts {
  std::vector<std::uint32_t> queries;  ///< that reach their thresholds; one may be there twice
  std::vector<std::uint32_t> lanes;    ///< that start a stripe for the band filter
};

void judge_window(const PanelProfile& profile, Letters window, std::int32_t subject_term, Verdicts& verdicts);

/// The vector instructions that this processor's kernels use.
const char* instruction_set();

}  // namespace shardblast::kernels::cpu
