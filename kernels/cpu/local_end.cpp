// Smith-Waterman for one pair, a subject letter a row, in 16-bit lanes and again in 32 bits on overflow.
#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "kernels/alignment.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/local_end.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/row_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {
namespace {

template <class T>
std::optional<LocalEnd> find_in_lanes(Letters query, Letters subject, const ScoreMatrix& matrix,
                                      GapCosts costs, std::int32_t known_score) {
  using Row = RowVectors<T>;
  constexpr std::size_t kWidth = Row::kWidth;
  constexpr int kHeadroom = 4096;  // for one more pair, and the ramp of gap costs
  const typename Row::Tag d;
  const std::size_t columns = round_up(query.size(), kWidth);
  std::vector<T> profiles[kMatrixSize];
  std::vector<T> scores(columns);
  std::vector<T> subject_gaps(columns);
  const auto first = Row::all(costs.first());
  const auto extend = Row::all(costs.extend);
  typename Row::Gaps query_gaps(costs);

  LocalEnd best;
  for (std::uint32_t j = 0; j < subject.size() && best.score < known_score; ++j) {
    std::vector<T>& profile = profiles[subject[j]];
    if (profile.empty()) {
      profile.assign(columns, -kHeadroom);
      for (std::size_t i = 0; i < query.size(); ++i) profile[i] = matrix[query[i]][subject[j]];
    }
    const T* HWY_RESTRICT pair_scores = profile.data();
    T* HWY_RESTRICT h = scores.data();
    T* HWY_RESTRICT e = subject_gaps.data();
    auto left = Row::all(0);
    auto top = Row::all(0);
    query_gaps.start_row();
    for (std::size_t i = 0; i < columns; i += kWidth) {
      const auto above = hn::LoadU(d, h + i);
      const auto gap = hn::Max(hn::Sub(hn::LoadU(d, e + i), extend), hn::Sub(above, first));
      const auto paired = hn::Add(Row::shift_in(above, left), hn::LoadU(d, pair_scores + i));
      left = above;
      top = hn::Max(top, paired);
      hn::StoreU(gap, d, e + i);
      hn::StoreU(query_gaps.apply(hn::Max(hn::Max(paired, gap), Row::all(0))), d, h + i);
    }
    if (hn::AllFalse(d, hn::Gt(top, Row::all(best.score)))) continue;
    const T score = hn::GetLane(hn::MaxOfLanes(d, top));
    if (score > std::numeric_limits<T>::max() - kHeadroom) return std::nullopt;
    std::size_t i = 0;
    while (hn::AllFalse(d, hn::Eq(hn::LoadU(d, h + i), Row::all(score)))) i += kWidth;
    while (h[i] != score) ++i;
    best = {score, static_cast<std::uint32_t>(i + 1), j + 1};
  }
  return best;
}

LocalEnd find_end(Letters query, Letters subject, const ScoreMatrix& matrix, GapCosts gaps,
                  std::int32_t known_score) {
  if (const auto end = find_in_lanes<std::int16_t>(query, subject, matrix, gaps, known_score)) return *end;
  return find_in_lanes<std::int32_t>(query, subject, matrix, gaps, known_score).value();
}

}  // namespace
}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shardblast::kernels::cpu {

HWY_EXPORT(find_end);

LocalEnd find_local_end(Letters query, Letters subject, const ScoreMatrix& matrix, GapCosts gaps,
                        std::int32_t known_score) {
  return HWY_DYNAMIC_DISPATCH(find_end)(query, subject, matrix, gaps, known_score);
}

}  // namespace shardblast::kernels::cpu
#endif
