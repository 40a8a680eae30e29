// A lane takes a diagonal. The points of a vector mostly lie close together, so their letters come out of two
// registers of packed bases by a permutation, and only otherwise by a gather.
#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "kernels/greedy/contract.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/greedy/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::int32_t, 16>;
using BitsTag = hn::RebindToUnsigned<Tag>;
using Vector = hn::Vec<Tag>;
using Bits = hn::Vec<BitsTag>;

constexpr int kLanes = hn::MaxLanes(Tag());
constexpr int kUnitBases = 16;  // in 32 bits
/// Compared at once: what a gather of four bytes has at any offset.
constexpr int kComparedBases = 12;

HWY_INLINE Vector all(std::int32_t value) { return hn::Set(Tag(), value); }

/// A part of a ray, packed in the order in which it is met.
class RayCopy {
 public:
  void start(const BaseRay& ray, bool backward) {
    ray_ = ray;
    backward_ = backward;
    begin_ = end_ = 0;
  }

  /// Makes the letters from each index between these readable.
  HWY_INLINE void cover(std::int32_t low, std::int32_t high) {
    if (std::max(low, 0) < begin_ || high > end_) copy(low, high);
  }

  /// Sixteen bases, or twelve, from each lane's index; and a bit for each ambiguity code among them. No live
  /// lane's index is above `highest`.
  HWY_INLINE Bits read(Vector indexes, hn::Mask<Tag> live, std::int32_t highest, Bits& codes) const {
    const std::int32_t unit = std::max((highest - begin_) / kUnitBases - (kLanes - 1), 0);
    const Vector offsets = hn::IfThenElseZero(live, hn::Sub(indexes, all(begin_ + unit * kUnitBases)));
    const bool is_near = hn::AllFalse(Tag(), hn::Lt(offsets, all(0)));
    const auto read_from = [&](const std::vector<std::uint32_t>& units) HWY_ATTR {
      const BitsTag d;
      if (!is_near) {
        const Vector places = hn::Add(offsets, all(unit * kUnitBases));
        return hn::Shr(hn::GatherOffset(d, units.data(), hn::ShiftRight<2>(places)),
                       hn::BitCast(d, hn::ShiftLeft<1>(hn::And(places, all(3)))));
      }
      const auto lanes = hn::IndicesFromVec(d, hn::ShiftRight<4>(offsets));
      const Bits shift = hn::BitCast(d, hn::ShiftLeft<1>(hn::And(offsets, all(kUnitBases - 1))));
      const Bits next = hn::ShiftLeft<1>(hn::TableLookupLanes(hn::LoadU(d, &units[unit + 1]), lanes));
      return hn::Or(hn::Shr(hn::TableLookupLanes(hn::LoadU(d, &units[unit]), lanes), shift),
                    hn::Shl(next, hn::Xor(shift, hn::Set(d, 31))));
    };
    if (ray_.bases.codes.count > 0) codes = hn::Or(codes, read_from(codes_));
    return read_from(bases_);
  }

 private:
  void copy(std::int32_t low, std::int32_t high) {
    constexpr std::int32_t kWord = kWordBases;
    constexpr std::int32_t kAhead = 192;
    begin_ = std::max(low - kWord, 0) / kWord * kWord;
    end_ = high + kAhead;
    const std::size_t units = (end_ - begin_) / kUnitBases + kLanes + 3;
    if (bases_.size() < units) bases_.resize(2 * units);
    const std::uint32_t end = std::min<std::uint32_t>(end_ + kWord, ray_.length);
    const PackedBases packed = ray_.bases.packed;
    for (std::uint32_t index = begin_; index < end; index += kWordBases) {
      const std::uint64_t word =
          backward_ ? reverse_bases(packed.at(ray_.edge - index - kWordBases)) : packed.at(ray_.edge + index);
      std::memcpy(&bases_[(index - begin_) / kUnitBases], &word, sizeof word);
    }
    if (ray_.bases.codes.count == 0) return;
    codes_.assign(units, 0);
    if (std::cmp_greater_equal(begin_, end)) return;
    const std::uint32_t first = backward_ ? ray_.edge - end : ray_.edge + begin_;
    const std::uint32_t last = first + (end - begin_);
    const CodeRuns codes = ray_.bases.codes.meeting(first, last);
    for (const CodeRun& run : std::span(codes.runs, codes.count)) {
      for (std::uint32_t position = std::max(run.begin, first); position < std::min(run.end, last);
           ++position) {
        const std::uint32_t place = backward_ ? last - 1 - position : position - first;
        codes_[place / kUnitBases] |= 1U << 2 * (place % kUnitBases);
      }
    }
  }

  BaseRay ray_{};
  bool backward_ = false;
  std::int32_t begin_ = 0;
  std::int32_t end_ = 0;
  std::vector<std::uint32_t> bases_;
  std::vector<std::uint32_t> codes_;
};

/// Each thread keeps one, so that the many short extensions allocate nothing.
class Extender {
 public:
  Side run(const BaseRays& rays, const GreedyRules& rules, Path* path) {
    Side side;
    side.query = side.subject = side.first_run = side.run.length = rays.matches(0, 0);
    side.score = 2 * std::int64_t{rules.half_match} * side.first_run;
    if (side.query < rays.query.length && side.subject < rays.subject.length)
      grow(rays, rules, path != nullptr, side);
    if (path != nullptr) trace(rays, side, *path);
    return side;
  }

 private:
  /// Both ends included.
  struct Band {
    std::int32_t low;
    std::int32_t high;
  };
  struct KeptLevel {
    std::size_t first_step;
    std::int32_t low;
  };
  struct Level {
    std::int32_t extent;  ///< the highest i + j; negative if all points are dropped
    bool meets_an_end;
  };

  // NOLINTNEXTLINE(readability-function-cognitive-complexity): one loop, whose state stays in registers
  void grow(const BaseRays& rays, const GreedyRules& rules, bool traces, Side& side) {
    query_.start(rays.query, rays.backward);
    subject_.start(rays.subject, rays.backward);
    kept_.assign(1, {});
    steps_.clear();
    const std::int32_t lag = rules.lag();
    best_.assign(1, side.score);
    if (points_.empty()) points_.resize(std::size_t{4} * kPadding);
    points_[kPadding] = static_cast<std::int32_t>(side.first_run);
    Band before{0, 0};
    Band band{-1, 1};
    Level level{static_cast<std::int32_t>(2 * side.first_run), false};
    bool query_ended = false;
    bool subject_ended = false;
    for (std::int32_t d = 1; d <= rules.last_level; ++d) {
      const std::int64_t needed = std::max<std::int64_t>(
          (d >= lag ? best_[d - lag] : 0) - rules.x_drop + std::int64_t{rules.difference} * d, 0);
      const std::int64_t least_extent =
          rules.half_match == 1 ? needed : divide_up<std::int64_t>(needed, rules.half_match);
      if (least_extent > level.extent + 2) return;
      level = next_level(rays, before, band, {static_cast<std::int32_t>(least_extent), level.extent + 2},
                         traces, side);
      if (level.extent < 0) return;
      before = band;
      const std::int32_t* points = points_.data() + kPadding;
      const auto at = [&](std::int32_t k) { return points[k - before.low]; };

      const std::int64_t score =
          std::int64_t{rules.half_match} * level.extent - std::int64_t{rules.difference} * d;
      if (score >= side.score) {
        const std::int32_t k = first_with_extent(band.low, level.extent);
        side.score = score;
        side.query = at(k) + k;
        side.subject = at(k);
        side.differences = d;
      }
      best_.push_back(side.score);

      while (at(band.high) < 0) --band.high;
      if (level.meets_an_end) {
        const auto ends_query = [&](std::int32_t k) {
          return at(k) >= 0 && std::cmp_equal(at(k) + k, rays.query.length);
        };
        for (std::int32_t k = before.low; k <= band.high; ++k) {
          query_ended |= ends_query(k);
          if (!std::cmp_equal(at(k), rays.subject.length)) continue;
          subject_ended = true;
          band.low = k + 1;
        }
        if (ends_query(band.high)) --band.high;
      }
      while (band.low <= band.high && at(band.low) < 0) ++band.low;
      if (band.low > band.high) return;
      if (!subject_ended) --band.low;
      if (!query_ended) ++band.high;
    }
  }

  /// Replaces the points by the next level's, which start between these values of i + j.
  HWY_INLINE Level next_level(const BaseRays& rays, Band before, Band band, Band extents, bool traces,
                              Side& side) {
    const Tag d;
    const std::int32_t width = band.high - band.low + 1;
    if (std::ssize(spare_) < width + 2 * kPadding) spare_.resize(2 * (std::size_t{2} * kPadding + width));
    std::int32_t* old = points_.data() + kPadding + (band.low - before.low);
    old[-1] = old[0] = old[width - 1] = old[width] = kDropped;
    if (traces) keep_steps(old, band);
    points_.swap(spare_);
    std::int32_t* next = points_.data() + kPadding;
    query_.cover((extents.low + band.low) / 2, (extents.high + band.high + kLanes) / 2);
    subject_.cover((extents.low - band.high) / 2, (extents.high - band.low) / 2);

    const Vector query_length = all(static_cast<std::int32_t>(rays.query.length));
    const Vector subject_length = all(static_cast<std::int32_t>(rays.subject.length));
    Vector highest = all(-1);
    auto at_an_end = hn::FirstN(d, 0);
    for (std::int32_t at = 0; at < width; at += kLanes) {
      const std::int32_t first = band.low + at;
      const Vector k = hn::Add(hn::Iota(d, 0), all(first));
      const Vector j = hn::Max(hn::Add(hn::Max(hn::LoadU(d, old + at), hn::LoadU(d, old + at + 1)), all(1)),
                               hn::LoadU(d, old + at - 1));
      const Vector i = hn::Add(j, k);
      const auto live = hn::And(hn::And(hn::Gt(j, all(-1)), hn::Gt(hn::Add(i, j), all(extents.low - 1))),
                                hn::Lt(k, all(band.high + 1)));

      Bits different = hn::Set(BitsTag(), 1U << 2 * kComparedBases);
      const Bits ours = query_.read(i, live, (extents.high + first + kLanes) / 2, different);
      const Bits theirs = subject_.read(j, live, (extents.high - first) / 2, different);
      const Vector unequal = hn::BitCast(d, hn::Or(different, hn::Xor(ours, theirs)));
      // The lowest bit's place is its exponent as a float.
      const Vector exponent = hn::ShiftRight<23>(
          hn::BitCast(d, hn::ConvertTo(hn::RebindToFloat<Tag>(), hn::And(unequal, hn::Neg(unequal)))));
      const Vector left = hn::Max(hn::Min(hn::Sub(query_length, i), hn::Sub(subject_length, j)), all(0));
      const Vector run = hn::Min(hn::ShiftRight<1>(hn::Sub(exponent, all(127))), left);
      Vector reached = hn::IfThenElse(live, hn::Add(j, run), all(kDropped));

      const auto is_long = hn::And(live, hn::Gt(run, all(static_cast<std::int32_t>(std::min<std::uint32_t>(
                                                         side.run.length, kComparedBases - 1)))));
      if (HWY_UNLIKELY(!hn::AllFalse(d, is_long)))
        reached = follow_long_runs(rays, first, j, reached, is_long, side);
      hn::StoreU(reached, d, next + at);
      const Vector reached_i = hn::Add(reached, k);
      highest = hn::Max(highest, hn::IfThenElse(live, hn::Add(reached_i, reached), all(-1)));
      at_an_end = hn::Or(
          at_an_end, hn::And(live, hn::Or(hn::Eq(reached_i, query_length), hn::Eq(reached, subject_length))));
    }
    return {hn::GetLane(hn::MaxOfLanes(d, highest)), !hn::AllFalse(d, at_an_end)};
  }

  static HWY_NOINLINE Vector follow_long_runs(const BaseRays& rays, std::int32_t first, Vector starts,
                                              Vector reached, hn::Mask<Tag> is_long, Side& side) {
    std::array<std::int32_t, kLanes> from{};
    std::array<std::int32_t, kLanes> to{};
    hn::StoreU(hn::IfThenElse(is_long, starts, all(kDropped)), Tag(), from.data());
    hn::StoreU(reached, Tag(), to.data());
    for (int lane = 0; lane < kLanes; ++lane) {
      if (from[lane] < 0) continue;
      const auto i = static_cast<std::uint32_t>(from[lane] + first + lane);
      const auto j = static_cast<std::uint32_t>(from[lane]);
      const std::uint32_t run =
          to[lane] - from[lane] < kComparedBases ? to[lane] - from[lane] : rays.matches(i, j);
      if (run > side.run.length) side.run = {i, j, run};
      to[lane] = static_cast<std::int32_t>(j + run);
    }
    return hn::LoadU(Tag(), to.data());
  }

  /// The diagonal.
  [[nodiscard]] HWY_INLINE std::int32_t first_with_extent(std::int32_t low, std::int32_t extent) const {
    const Tag d;
    for (std::int32_t at = 0;; at += kLanes) {
      const Vector j = hn::LoadU(d, &points_[kPadding + at]);
      const Vector extents = hn::Add(hn::Add(j, j), hn::Add(hn::Iota(d, 0), all(low + at)));
      if (const auto lane = hn::FindFirstTrue(d, hn::And(hn::Gt(j, all(-1)), hn::Eq(extents, all(extent))));
          lane >= 0)
        return low + at + static_cast<std::int32_t>(lane);
    }
  }

  void keep_steps(const std::int32_t* __restrict old, Band band) {
    const std::int32_t width = band.high - band.low + 1;
    kept_.push_back({steps_.size(), band.low});
    steps_.resize(steps_.size() + width);
    Step* __restrict steps = &steps_[kept_.back().first_step];
    for (std::int32_t at = 0; at < width; ++at) steps[at] = greedy_step(old[at - 1], old[at], old[at + 1]);
  }

  void trace(const BaseRays& rays, Side& side, Path& path) {
    chosen_.resize(side.differences + 1);
    auto k = static_cast<std::int32_t>(side.query - side.subject);
    for (std::uint32_t d = side.differences; d > 0; --d) {
      chosen_[d] = steps_[kept_[d].first_step + (k - kept_[d].low)];
      k = diagonal_before(k, chosen_[d]);
    }
    side.identities =
        replay(rays, side, [&](std::uint32_t d) { return chosen_[d]; }, [&](Run run) { append(path, run); });
  }

  static constexpr std::int32_t kPadding =
      kLanes + 2;  // a band grows by one on each side, and reads one further

  RayCopy query_;
  RayCopy subject_;
  std::vector<std::int32_t> points_;
  std::vector<std::int32_t> spare_;
  std::vector<std::int64_t> best_;
  std::vector<KeptLevel> kept_;
  std::vector<Step> steps_;
  std::vector<Step> chosen_;
};

Side extend_in_lanes(const BaseRays& rays, const GreedyRules& rules, Path* path) {
  // Through a pointer: in a shared library, each use of the variable's own address is a call.
  thread_local const auto extender = std::make_unique<Extender>();
  return extender->run(rays, rules, path);
}

}  // namespace
}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shardblast::kernels::cpu {

HWY_EXPORT(extend_in_lanes);

Side extend_greedily(const BaseRays& rays, const GreedyRules& rules, Path* path) {
  return HWY_DYNAMIC_DISPATCH(extend_in_lanes)(rays, rules, path);
}

}  // namespace shardblast::kernels::cpu
#endif
