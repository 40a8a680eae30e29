// One subject window in each byte lane. Cells are signed bytes less 128, so a saturating add clamps at zero.
#include <algorithm>
#include <cstring>

#include "kernels/band_filter/contract.hpp"
#include "kernels/protein_scan/joined_profiles.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/band_filter/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::int8_t, 64>;
using Vector = hn::Vec<Tag>;

constexpr std::size_t kWidth = hn::MaxLanes(Tag());
constexpr std::int8_t kZero = INT8_MIN;
/// Of a window on which a score without gaps does not fit a byte.
constexpr int kOverflowed = -1;

using Lanes = std::int8_t[kWidth];

/// A letter of each window, ready to look up in the two halves of a row.
class LaneLetters {
 public:
  explicit LaneLetters(const Lanes& letters)
      : high_(hn::Sub(hn::Load(Tag(), letters), hn::Set(Tag(), 16))),
        low_(hn::Xor(hn::And(high_, hn::Set(Tag(), kZero + 15)), hn::Set(Tag(), kZero))) {}

  [[nodiscard]] HWY_INLINE Vector scores(const ByteRow& row) const {
    return hn::Or(hn::TableLookupBytesOr0(hn::LoadDup128(Tag(), row.scores), low_),
                  hn::TableLookupBytesOr0(hn::LoadDup128(Tag(), row.scores + 16), high_));
  }

 private:
  Vector high_;
  Vector low_;
};

/// The letters of each window from its own start on.
void transpose(std::span<const Letters> windows, const int (&starts)[kWidth], int offset,
               Lanes (&letters)[kStripe]) {
  std::memset(letters, kPadding, sizeof letters);
  for (std::size_t lane = 0; lane < windows.size(); ++lane) {
    const Letters window = windows[lane];
    const int first = starts[lane] + offset;
    const int end = std::min(kStripe, static_cast<int>(window.size()) - first);
    for (int row = std::max(0, -first); row < end; ++row)
      letters[row][lane] = static_cast<std::int8_t>(window[first + row]);
  }
}

void find_anchors(const ByteRow* rows, std::span<const Letters> windows, int (&anchors)[kWidth]) {
  const Tag d;
  alignas(64) Lanes cells[kBandWidth];
  alignas(64) Lanes letters[kStripe];
  alignas(64) Lanes found[3];
  std::memset(cells, kZero, sizeof cells);
  Vector best = hn::Set(d, kZero);
  Vector peak = best;
  Vector best_step = hn::Zero(d);
  Vector best_row = hn::Zero(d);
  const std::size_t longest = std::ranges::max(windows, {}, &Letters::size).size();
  for (int step = 0; step * kStripe < static_cast<int>(longest); ++step) {
    transpose(windows, {}, step * kStripe, letters);
    for (int row = 0; row < kStripe; ++row) {
      const LaneLetters own(letters[row]);
      Vector diagonal = hn::Set(d, kZero);
      const auto highest_of = [&](int first, int end) HWY_ATTR {
        Vector highest = hn::Set(d, kZero);
        for (int at = first; at < end; ++at) {
          const Vector h = hn::SaturatedAdd(diagonal, own.scores(rows[at]));
          diagonal = hn::Load(d, cells[at]);
          hn::Store(h, d, cells[at]);
          highest = hn::Max(highest, h);
        }
        return highest;
      };
      peak = hn::Max(peak, highest_of(0, kBandWidth - kStripe));
      const Vector highest = highest_of(kBandWidth - kStripe, kBandWidth);
      const auto rises =
          hn::And(hn::Gt(highest, best), hn::Ne(hn::Load(d, letters[row]), hn::Set(d, kPadding)));
      best = hn::IfThenElse(rises, highest, best);
      best_step = hn::IfThenElse(rises, hn::Set(d, static_cast<std::int8_t>(step)), best_step);
      best_row = hn::IfThenElse(rises, hn::Set(d, static_cast<std::int8_t>(row)), best_row);
    }
  }
  hn::Store(hn::Max(peak, best), d, found[0]);
  hn::Store(best_step, d, found[1]);
  hn::Store(best_row, d, found[2]);
  for (std::size_t lane = 0; lane < kWidth; ++lane)
    anchors[lane] = found[0][lane] == INT8_MAX ? kOverflowed : found[1][lane] * kStripe + found[2][lane];
}

Vector score_staircases(const ByteRow* rows, std::span<const Letters> windows, const int (&anchors)[kWidth],
                        GapCosts gaps) {
  const Tag d;
  const Vector first = hn::Set(d, static_cast<std::int8_t>(gaps.first()));
  const Vector extend = hn::Set(d, static_cast<std::int8_t>(gaps.extend));
  alignas(64) Lanes cells[kBandPositions][2];  // H, and its gap score
  alignas(64) Lanes letters[kStripe];
  std::memset(cells, kZero, sizeof cells);
  Vector best = hn::Set(d, kZero);
  for (int start = 0; start < kBandSteps * kStripe; start += kStripe) {
    transpose(windows, anchors, start - kBandLettersBefore, letters);
    for (const Lanes& row : letters) {
      const LaneLetters own(row);
      Vector diagonal = hn::Set(d, kZero);
      Vector query_gap = diagonal;
      for (int at = start; at < start + kBandWidth; ++at) {
        const Vector subject_gap = hn::Load(d, cells[at][1]);
        const Vector h =
            hn::Max(hn::Max(hn::SaturatedAdd(diagonal, own.scores(rows[at])), subject_gap), query_gap);
        const Vector opened = hn::SaturatedSub(h, first);
        diagonal = hn::Load(d, cells[at][0]);
        hn::Store(h, d, cells[at][0]);
        hn::Store(hn::Max(hn::SaturatedSub(subject_gap, extend), opened), d, cells[at][1]);
        query_gap = hn::Max(hn::SaturatedSub(query_gap, extend), opened);
        best = hn::Max(best, h);
      }
    }
  }
  return best;
}

void score_bands(const Profile& query, int stripe, std::span<const Letters> windows, GapCosts gaps,
                 std::vector<int>& scores) {
  ByteRow rows[kBandPositions];
  std::memset(rows, -gaps.first(), sizeof rows);
  for (int at = 0, position = stripe - kBandPositionsBefore; at < kBandPositions; ++at, ++position) {
    if (position < 0 || position >= std::ssize(query)) continue;
    for (int letter = 0; letter < kProteinLetters; ++letter)
      rows[at].scores[letter] =
          static_cast<std::int8_t>(std::max<int>(query[position][letter], -gaps.first()));
  }
  while (scores.size() < windows.size()) {
    const auto part = windows.subspan(scores.size(), std::min(kWidth, windows.size() - scores.size()));
    int anchors[kWidth];
    find_anchors(rows + kAnchorPositionsFrom, part, anchors);
    alignas(64) Lanes best;
    hn::Store(score_staircases(rows, part, anchors, gaps), Tag(), best);
    for (std::size_t lane = 0; lane < part.size(); ++lane) {
      scores.push_back(anchors[lane] == kOverflowed ? reference::band_score(query, stripe, part[lane], gaps)
                                                    : best[lane] - kZero);
    }
  }
}

}  // namespace
}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shardblast::kernels::cpu {

HWY_EXPORT(score_bands);

std::vector<int> band_scores(const Profile& query, int stripe, std::span<const Letters> windows,
                             GapCosts gaps) {
  std::vector<int> scores;
  HWY_DYNAMIC_DISPATCH(score_bands)(query, stripe, windows, gaps, scores);
  return scores;
}

}  // namespace shardblast::kernels::cpu
#endif
