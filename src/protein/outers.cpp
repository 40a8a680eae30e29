#include "protein/outers.hpp"

#include <algorithm>
#include <tuple>

namespace shardblast {
namespace {

constexpr std::int32_t kDropped = INT32_MIN;
enum Measure : std::uint8_t { kScore, kQueryEnd, kSubjectEnd, kQueryBegin, kSubjectBegin };

}  // namespace

void Outers::reset(std::size_t starts, std::uint64_t subject_origin) {
  subject_origin_ = subject_origin;
  blocks_.clear();
  count_ = 0;
  starts_ = starts;
}

Outers::Measures Outers::measures_of(const Alignment& alignment) const {
  const auto narrow = [](auto value) { return static_cast<std::int32_t>(value); };
  return {narrow(alignment.score), narrow(alignment.end.query),
          narrow(alignment.end.subject - subject_origin_), -narrow(alignment.begin.query),
          -narrow(alignment.begin.subject - subject_origin_)};
}

void Outers::add(const Alignment& found) {
  const Measures own = measures_of(found);
  const auto order = [](const auto& of) {
    return std::tuple(-of(kScore), of(kQueryEnd) + of(kQueryBegin), of(kSubjectEnd) + of(kSubjectBegin));
  };
  // Each end has one rival at most.
  std::array<std::int32_t*, 2> rivals{};
  for (Block& block : blocks_) {
    int meets = 0;
#pragma GCC unroll 1  // unrolled, it is not vectorized
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      meets |= static_cast<int>(block[kQueryEnd][lane] == own[kQueryEnd]) |
               static_cast<int>(block[kQueryBegin][lane] == own[kQueryBegin]);
    for (std::size_t lane = 0; lane < kLanes && meets != 0; ++lane) {
      const auto same = [&](Measure measure) { return block[measure][lane] == own[measure]; };
      const bool shares_end = same(kQueryEnd) && same(kSubjectEnd);
      if (block[kScore][lane] == kDropped || !(shares_end || (same(kQueryBegin) && same(kSubjectBegin))))
        continue;
      if (order([&](Measure measure) { return block[measure][lane]; }) <=
          order([&](Measure measure) { return own[measure]; }))
        return;
      rivals[shares_end ? 1 : 0] = &block[kScore][lane];
    }
  }
  for (std::int32_t* score : rivals) {
    if (score != nullptr) *score = kDropped;
  }
  if (count_ == 0) next_blocks_.assign(starts_, 0);
  if (count_ % kLanes == 0) blocks_.emplace_back()[kScore].fill(kDropped);
  for (std::size_t measure = 0; measure < own.size(); ++measure)
    blocks_.back()[measure][count_ % kLanes] = own[measure];
  ++count_;
}

bool Outers::contain(std::size_t number, const Alignment& start) {
  if (count_ == 0) return false;
  const Measures own = measures_of(start);
  std::uint32_t& next = next_blocks_[number];
  for (std::size_t at = next; at < blocks_.size(); ++at) {
    next = static_cast<std::uint32_t>(at);
    const Block& block = blocks_[at];
    int any = 0;
#pragma GCC unroll 1  // unrolled, it is not vectorized
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      int falls_short = 0;
      for (std::size_t measure = 0; measure < own.size(); ++measure)
        falls_short |= -static_cast<int>(block[measure][lane] < own[measure]);
      any |= ~falls_short;
    }
    if (any != 0) return true;
  }
  return false;
}

}  // namespace shardblast
