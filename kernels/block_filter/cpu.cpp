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
constexpr std::size_t kMargin = 64;  // before each row of H, for the load that is shifted by a lane
constexpr std::int8_t kZero = -128;

void raise_maxima(const PanelProfile& profile, Letters window, std::int8_t* HWY_RESTRICT top) {
  const hn::CappedTag<std::int8_t, kMargin> d;
  const std::size_t width = hn::Lanes(d);
  const auto lanes = round_up<std::size_t>(profile.panel->segments, width);
  alignas(64) std::int8_t h[kBlock][kMargin + kLanes];
  std::memset(h, kZero, sizeof h);

  for (std::size_t start = 0; start < window.size(); start += kBlock) {
    const std::int8_t* rows[kBlock];
    for (std::size_t p = 0; p < kBlock; ++p) {
      rows[p] = profile.scores[kFoldedLetters[start + p < window.size() ? window[start + p] : kPadding]][p];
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

void judge(const PanelProfile& profile, Letters window, std::int32_t term, Verdicts& verdicts) {
  alignas(64) std::int8_t top[kLanes];
  std::memset(top, kZero, sizeof top);
  raise_maxima(profile, window, top);

  const LanePanel& panel = *profile.panel;
  verdicts.queries.clear();
  verdicts.lanes.clear();
  // Few lanes pass, so a loop without branches, and in whole scores, comes first.
  const auto subject_share = static_cast<std::int16_t>(std::min(term >> kTermBits, INT8_MAX) + kZero);
  std::uint8_t may_pass[kLanes];
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    const auto least = static_cast<std::int16_t>(profile.whole_terms[lane] + subject_share);
    may_pass[lane] = static_cast<std::uint8_t>(
        top[lane] >=
        std::min<std::int16_t>(least, static_cast<std::int16_t>(INT8_MAX - panel.band_lead[lane])));
  }
  const std::uint8_t* const end = may_pass + panel.segments;
  std::uint32_t past_near = 0;  // the lanes up to here are of the last stripe that came near, or of the next
  for (const std::uint8_t* at = may_pass;
       (at = static_cast<const std::uint8_t*>(std::memchr(at, 1, end - at))) != nullptr; ++at) {
    const auto lane = static_cast<std::uint32_t>(at - may_pass);
    const int shortfall = filter_threshold(panel.query_term[lane], term) - (top[lane] - kZero);
    if (shortfall <= 0) {
      verdicts.queries.push_back(panel.query[lane]);
    } else if (shortfall <= panel.band_lead[lane]) {
      if (lane >= past_near) verdicts.lanes.push_back(profile.stripes[lane]);
      past_near =
          std::min<std::uint32_t>(profile.stripes[lane] + 2 * kStripe / kBlock, panel.window_end[lane]);
    }
  }
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shardblast::kernels::cpu {

HWY_EXPORT(judge);
HWY_EXPORT(target_name);

PanelProfile::PanelProfile(const PackedPanels<LanePanel>& packed, std::uint32_t index)
    : panel(&packed.panels[index]) {
  const JoinedRows rows = packed.profiles.view();
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    const std::uint32_t column = lane * kBlock;
    carry_limit[lane] = panel->starts_window(lane) ? INT8_MIN : INT8_MAX;
    whole_terms[lane] = static_cast<std::int16_t>(
        std::min(panel->query_term[lane] >> kTermBits, kLargestThreshold) - panel->band_lead[lane]);
    const bool starts_stripe = panel->starts_window(lane) || stripes[lane - 1] + kStripe / kBlock == lane;
    stripes[lane] = starts_stripe ? static_cast<std::uint8_t>(lane) : stripes[lane - 1];
    for (std::uint32_t shift = 0; shift < kShifts; ++shift) {
      const ByteRow& row = rows[index * LanePanel::kPositions + column + shift];
      for (int letter = 0; letter <= kFilterLetters; ++letter)
        scores[letter][shift][lane] = row.scores[letter];
    }
  }
}

void judge_window(const PanelProfile& profile, Letters window, std::int32_t subject_term,
                  Verdicts& verdicts) {
  HWY_DYNAMIC_DISPATCH(judge)(profile, window, subject_term, verdicts);
}

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace shardblast::kernels::cpu
#endif
