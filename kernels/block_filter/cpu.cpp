// H is held in signed bytes less 128, so that a saturating add is also the clamp at zero.
#include "kernels/block_filter/cpu.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/block_filter/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kLanes = PanelProfile::kLanes;
constexpr std::size_t kLanesPerSegment = kSegmentColumns / kBlock;
constexpr std::size_t kMargin = 64;  // before each row of H, for the load that is shifted by a lane
constexpr std::int8_t kZero = -128;

constexpr auto kFolded = [] {
  std::array<std::uint8_t, kMatrixSize> folded{};
  for (Letter letter = 0; letter <= kPadding; ++letter) {
    folded[letter] = static_cast<std::uint8_t>(fold_letter(letter));
  }
  return folded;
}();

void raise_maxima(const PanelProfile& profile, Letters window, std::int8_t* HWY_RESTRICT top) {
  const hn::CappedTag<std::int8_t, kMargin> d;
  const std::size_t width = hn::Lanes(d);
  const std::size_t lanes = round_up(profile.panel->segments * kLanesPerSegment, width);
  alignas(64) std::int8_t h[kBlock][kMargin + kLanes];
  std::memset(h, kZero, sizeof h);

  for (std::size_t start = 0; start < window.size(); start += kBlock) {
    const std::int8_t* rows[kBlock];
    for (std::size_t p = 0; p < kBlock; ++p) {
      rows[p] = profile.scores[kFolded[start + p < window.size() ? window[start + p] : kPadding]][p];
    }
    // Downward, because each vector reads the last lane of the one below.
    for (std::size_t lane = lanes; lane > 0;) {
      lane -= width;
      const auto limit = hn::Load(d, profile.carry_limit + lane);
      auto best = hn::Load(d, top + lane);
      HWY_UNROLL(8)
      for (std::size_t c = 0; c < kBlock; ++c) {
        const std::size_t at = c * kLanes + lane;
        auto sum = hn::Load(d, rows[0] + at);
        HWY_UNROLL(8)
        for (std::size_t p = 1; p < kBlock; ++p) sum = hn::Add(sum, hn::Load(d, rows[p] + at));
        std::int8_t* cells = h[c] + kMargin + lane;
        const auto next = hn::SaturatedAdd(hn::Min(hn::LoadU(d, cells - 1), limit), sum);
        hn::Store(next, d, cells);
        best = hn::Max(best, next);
      }
      hn::Store(best, d, top + lane);
    }
  }
}

std::uint32_t find_passing_segments(const PanelProfile& profile, Letters subject, std::int32_t slope) {
  alignas(64) std::int8_t top[kLanes];
  std::memset(top, kZero, sizeof top);
  const auto length = static_cast<std::uint32_t>(subject.size());
  const Windows windows(length, kSubjectWindow);
  for (std::uint32_t w = 0; w < windows.count(); ++w) raise_maxima(profile, windows.of(subject, w), top);

  const std::int32_t term = length_term(length, slope);
  std::uint32_t passing = 0;
  for (std::uint32_t segment = 0; segment < profile.panel->segments; ++segment) {
    const std::int8_t* lanes = top + segment * kLanesPerSegment;
    const int best = std::max({lanes[0], lanes[1], lanes[2], lanes[3]}) - kZero;
    passing |= std::uint32_t{best >= filter_threshold(profile.panel->query_term[segment], term)} << segment;
  }
  return passing;
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shardblast::kernels::cpu {

HWY_EXPORT(find_passing_segments);
HWY_EXPORT(target_name);

PanelProfile::PanelProfile(const PackedPanels<Panel>& packed, std::uint32_t index)
    : panel(&packed.panels[index]) {
  const JoinedRows rows = packed.profiles.view();
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    const std::uint32_t column = lane * kBlock;
    const bool starts_window =
        column % kSegmentColumns == 0 && panel->starts_window(column / kSegmentColumns);
    carry_limit[lane] = starts_window ? INT8_MIN : INT8_MAX;
    for (std::uint32_t shift = 0; shift < kShifts; ++shift) {
      const ByteRow& row = rows[index * Panel::kPositions + column + shift];
      for (int letter = 0; letter <= kFilterLetters; ++letter)
        scores[letter][shift][lane] = row.scores[letter];
    }
  }
}

std::uint32_t passing_segments(const PanelProfile& profile, Letters subject, std::int32_t threshold_slope) {
  return HWY_DYNAMIC_DISPATCH(find_passing_segments)(profile, subject, threshold_slope);
}

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace shardblast::kernels::cpu
#endif
