// One subject in each byte lane, and a lane takes the next subject when its own ends (Rognes, 2011). Cells
// are signed bytes less 128; the few pairs that reach 255 are scored again in wider lanes.
#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstring>

#include "kernels/protein_scan/joined_profiles.hpp"
#include "kernels/smith_waterman/contract.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/smith_waterman/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::int8_t, 64>;
using Vector = hn::Vec<Tag>;

constexpr std::size_t kWidth = hn::MaxLanes(Tag());
/// Subject letters for each pass over the query: two chains of dependent instructions, and half the stores.
constexpr std::size_t kColumns = 2;
/// Lanes take their letters so many at once, in fours. With a short query, that is much of the work.
constexpr std::size_t kStretch = 16;
constexpr std::int8_t kZero = INT8_MIN;

class LaneScorer {
 public:
  LaneScorer(const Profile& query, GapCosts gaps)
      : query_(query), gaps_(gaps), cells_(hwy::AllocateAligned<std::int8_t>(2 * kWidth * query.size())) {
    const RowEncoding encode = shifted_by(0);
    for (const ScoreRow& row : query.rows.all()) rows_.emplace_back(encode(row)).scores[kPadding] = kZero;
    std::memset(cells_.get(), kZero, 2 * kWidth * query.size());
    std::memset(best_, kZero, sizeof best_);
  }

  [[nodiscard]] int best(std::size_t lane) const { return best_[lane] - kZero; }

  /// `limits` holds kZero for each lane to clear, and INT8_MAX for the others.
  void clear_lanes(const std::int8_t* limits) {
    const Tag d;
    const Vector limit = hn::Load(d, limits);
    hn::Store(hn::Min(hn::Load(d, best_), limit), d, best_);
    for (std::size_t at = 0; at < 2 * kWidth * query_.size(); at += kWidth) {
      hn::Store(hn::Min(hn::Load(d, &cells_[at]), limit), d, &cells_[at]);
    }
  }

  /// `letters` has kColumns rows.
  void advance(const std::int8_t (*letters)[kWidth]) {
    const Tag d;
    const auto look_up = [&](std::size_t row, std::size_t column) HWY_ATTR {
      const Vector letter = hn::Load(d, letters[column]);
      const Vector index = hn::And(letter, hn::Set(d, 15));
      const std::int8_t* table = rows_[row].scores;
      return hn::IfThenElse(hn::Eq(letter, index), hn::TableLookupBytes(hn::LoadDup128(d, table), index),
                            hn::TableLookupBytes(hn::LoadDup128(d, table + 16), index));
    };
    if (query_.rows.are_by_position()) return advance_with(look_up);
    // A sequence has few rows, so each is looked up once.
    alignas(64) std::int8_t scores[kProteinLetters][kColumns][kWidth];
    for (std::size_t column = 0; column < kColumns; ++column) {
      for (int a = 0; a < kProteinLetters; ++a) hn::Store(look_up(a, column), d, scores[a][column]);
    }
    advance_with([&scores, query = query_.letters.data()](std::size_t at, std::size_t column)
                     HWY_ATTR { return hn::Load(Tag(), scores[query[at]][column]); });
  }

 private:
  template <class Scores>
  HWY_INLINE void advance_with(const Scores scores) {
    const Tag d;
    const Vector first = hn::Set(d, static_cast<std::int8_t>(gaps_.first()));
    const Vector extend = hn::Set(d, static_cast<std::int8_t>(gaps_.extend));
    Vector best = hn::Load(d, best_);
    Vector diagonal[kColumns];
    Vector query_gap[kColumns];
    for (std::size_t column = 0; column < kColumns; ++column) {
      diagonal[column] = query_gap[column] = hn::Set(d, kZero);
    }
    std::int8_t* cell = cells_.get();
    for (std::size_t at = 0, size = query_.size(); at < size; ++at) {
      Vector h = hn::Load(d, cell);
      Vector subject_gap = hn::Load(d, cell + kWidth);
      for (std::size_t column = 0; column < kColumns; ++column) {
        const Vector paired = hn::SaturatedAdd(diagonal[column], scores(at, column));
        diagonal[column] = h;
        h = hn::Max(hn::Max(paired, subject_gap), query_gap[column]);
        best = hn::Max(best, paired);
        const Vector opened = hn::SaturatedSub(h, first);
        subject_gap = hn::Max(hn::SaturatedSub(subject_gap, extend), opened);
        query_gap[column] = hn::Max(hn::SaturatedSub(query_gap[column], extend), opened);
      }
      hn::Store(h, d, cell);
      hn::Store(subject_gap, d, cell + kWidth);
      cell += 2 * kWidth;
    }
    hn::Store(best, d, best_);
  }

  alignas(64) std::int8_t best_[kWidth];
  std::vector<ByteRow> rows_;
  Profile query_;
  GapCosts gaps_;
  hwy::AlignedFreeUniquePtr<std::int8_t[]> cells_;  ///< for each query letter, H and then its gap score
};

/// Takes the next four letters of each lane.
HWY_INLINE void advance_four(LaneScorer& scorer, const Letter (&four)[kWidth][4]) {
  alignas(64) std::int8_t letters[4][kWidth];
  for (std::size_t index = 0; index < kWidth; ++index) {
    for (std::size_t column = 0; column < 4; ++column)
      letters[column][index] = static_cast<std::int8_t>(four[index][column]);
  }
  for (std::size_t column = 0; column < 4; column += kColumns) scorer.advance(letters + column);
}

/// Scores are capped at 255.
void score_in_bytes(const Profile& query, std::span<const Letters> subjects, GapCosts gaps,
                    std::span<std::int32_t> scores) {
  struct Lane {
    Letters rest;
    std::int32_t* score = nullptr;
  };
  LaneScorer scorer(query, gaps);
  Lane lanes[kWidth];
  std::size_t next = 0;
  std::size_t finished = 0;
  while (finished < subjects.size()) {
    alignas(64) std::int8_t limits[kWidth];
    Letter fours[kStretch / 4][kWidth][4];
    bool any_new = false;
    for (std::size_t index = 0; index < kWidth; ++index) {
      Lane& lane = lanes[index];
      limits[index] = INT8_MAX;
      if (lane.score != nullptr && (lane.rest.empty() || scorer.best(index) == UINT8_MAX)) {
        *lane.score = scorer.best(index);
        lane = {};
        ++finished;
      }
      if (lane.score == nullptr && next < subjects.size()) {
        lane = {subjects[next], &scores[next]};
        ++next;
        limits[index] = kZero;
        any_new = true;
      }
      Letter last[kStretch];
      const Letter* own = lane.rest.data();
      if (lane.rest.size() < kStretch) {
        std::ranges::fill(last, kPadding);
        std::ranges::copy(lane.rest, last);
        own = last;
      }
      for (std::size_t four = 0; four < kStretch / 4; ++four)
        std::memcpy(fours[four][index], own + 4 * four, 4);
      lane.rest = lane.rest.subspan(std::min(kStretch, lane.rest.size()));
    }
    if (any_new) scorer.clear_lanes(limits);
    for (const auto& four : fours) advance_four(scorer, four);
  }
}

}  // namespace
}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shardblast::kernels::cpu {

HWY_EXPORT(score_in_bytes);

std::vector<std::int32_t> score_subjects(const Profile& query, std::span<const Letters> subjects,
                                         GapCosts gaps) {
  // A subject much longer than the rest would leave the other lanes idle: it is cheaper alone.
  constexpr std::size_t kLanesWorthUsing = 16;
  constexpr std::int32_t kInBytes = UINT8_MAX - 1;
  std::size_t alone = 0;
  std::size_t letters = 0;
  for (const Letters subject : subjects) letters += subject.size();
  while (alone < subjects.size() && subjects[alone].size() * kLanesWorthUsing > letters) {
    letters -= subjects[alone++].size();
  }

  std::vector<std::int32_t> scores(subjects.size());
  HWY_DYNAMIC_DISPATCH(score_in_bytes)
  (query, subjects.subspan(alone), gaps, std::span(scores).subspan(alone));
  for (std::size_t index = 0; index < subjects.size(); ++index) {
    // Most scores fit a byte, and a search that may stop there is twice as fast.
    if (index < alone) scores[index] = find_local_end(query, subjects[index], gaps, kInBytes).score;
    if (scores[index] >= kInBytes) scores[index] = find_local_end(query, subjects[index], gaps).score;
  }
  return scores;
}

}  // namespace shardblast::kernels::cpu
#endif
