// With short words nearly every seed is there by chance, and its first extension dies within some dozens of
// rows. This makes that extension with one thread and next to no memory, and stops as soon as it reaches the
// cutoff.
#pragma once

#include <cstdint>

#include "kernels/dna/steps.hpp"

namespace shardblast::kernels {

inline constexpr std::uint32_t kChanceColumns = 64;

struct alignas(4) ChanceCell {
  std::int16_t score;
  std::int16_t gap;  ///< of the cell below, if it ends with a gap
};

/// One side's score as kernels/extend gives it, or `enough` if it reaches that or the row grows too wide. The
/// rows are the subject's letters, and the columns, which have no ambiguity code, the query's. Column j is
/// kept in cells[j % kChanceColumns * Stride].
template <std::uint32_t Stride>
// NOLINTNEXTLINE(readability-function-cognitive-complexity): one loop, whose state stays in registers
SHARDBLAST_HOST_DEVICE std::int32_t score_chance_side(const DnaRules& rules, const BaseRays& rays,
                                                      std::int32_t x_drop, std::int32_t enough,
                                                      ChanceCell* cells) {
  constexpr std::int32_t kDead = -20000;
  if (enough <= 0 || rays.query.length == 0 || rays.subject.length == 0) return 0;
  const std::int32_t open = rules.gap_costs.first();
  const std::int32_t extend = rules.gap_costs.extend;
  const std::int32_t reward = rules.reward;
  const std::int32_t penalty = rules.penalty;
  const std::uint32_t plain = rays.query.bases.plain(rays.query.edge, rays.backward, rays.query.length);
  const auto cell = [&](std::uint32_t column) -> ChanceCell& {
    return cells[std::size_t{column % kChanceColumns} * Stride];
  };
  const auto pack = [](std::int32_t score, std::int32_t gap) {
    return ChanceCell{static_cast<std::int16_t>(score), static_cast<std::int16_t>(gap)};
  };

  std::int32_t best = 0;
  std::uint32_t begin = 0;  // the live columns of the row above
  std::uint32_t end = 0;
  for (std::int32_t score = 0; score >= -x_drop && end <= rays.query.length;
       score -= end == 1 ? open : extend) {
    if (end == kChanceColumns) return enough;
    cell(end++) = pack(score, score - open);
  }
  for (std::uint32_t row = 0; row < rays.subject.length; ++row) {
    if (end > plain && plain < rays.query.length) return enough;
    const std::uint64_t letter = rays.letter(rays.subject, row) * kEveryBase;
    const std::int32_t lowest = best - x_drop;
    std::int32_t diagonal = kDead;
    std::int32_t across = kDead;
    std::int32_t top = kDead;
    for (std::uint32_t first = begin; first < end; first += kWordBases) {
      const PackedBases query = rays.query.bases.packed;
      std::uint64_t different =
          letter ^ (rays.backward ? reverse_bases(query.at(rays.query.edge - first - kWordBases))
                                  : query.at(rays.query.edge + first));
      for (std::uint32_t column = first, last = lesser(end, first + kWordBases); column < last;
           ++column, different >>= 2) {
        const ChanceCell above = cell(column);
        const auto direct = greater<std::int32_t>(diagonal, above.gap);
        const std::int32_t score = greater(direct, across);
        const std::int32_t kept = score < lowest ? kDead : score;
        diagonal = above.score + ((different & 3) == 0 ? reward : penalty);
        across = greater(direct - open, across - extend);
        top = greater(top, score);
        cell(column) = pack(kept, greater(greater(kept - open, above.gap - extend), kDead));
      }
    }
    while (begin < end && cell(begin).score == kDead) ++begin;
    for (std::int32_t score = greater(diagonal, across); score >= lowest && end <= rays.query.length;
         score = across) {
      if (end - begin == kChanceColumns) return enough;
      top = greater(top, score);
      across = greater(score - open, across - extend);
      cell(end++) = pack(score, score - open);
    }
    while (begin < end && cell(end - 1).score == kDead) --end;
    best = greater(best, top);
    if (best >= enough) return enough;
    if (begin == end) break;
  }
  return best;
}

/// False only if the seed's first extension stays under the cutoff.
template <std::uint32_t Stride>
SHARDBLAST_HOST_DEVICE bool may_reach_cutoff(const DnaRules& rules, const DnaSequences& sequences,
                                             const Segment& seed, ChanceCell* cells) {
  constexpr std::int32_t kHighestScore = 5000;  // that leaves the cells room
  std::int32_t wanted = sequences.strands[seed.strand].thresholds.cutoff;
  if (rules.gaps != Gaps::kAffine || seed.score >= wanted) return true;
  const SequencePair pair(sequences, seed, false);
  const FirstStart start = first_start(rules, pair, seed);
  if (greater(greater(wanted, start.x_drop), rules.reward - rules.penalty) > kHighestScore) return true;
  SHARDBLAST_NO_UNROLL
  for (int backward = 0; backward < 2; ++backward)
    wanted -= score_chance_side<Stride>(rules, pair.rays(start.from.query, start.from.subject, backward == 1),
                                        start.x_drop, wanted, cells);
  return wanted <= 0;
}

}  // namespace shardblast::kernels
