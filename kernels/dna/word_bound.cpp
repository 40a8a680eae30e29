#include "kernels/dna/word_bound.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "kernels/dna/steps.hpp"

namespace shardblast::kernels {
namespace {

constexpr std::uint32_t kWord = 7;
constexpr std::uint32_t kWords = 1 << 2 * kWord;
/// In a longer record most words occur by chance.
constexpr std::uint32_t kLongestRecord = kWords / 4;

/// Calls `visit(word)` for each word that starts from `begin` to `end`.
void for_each_word(PackedBases bases, std::uint32_t begin, std::uint32_t end, const auto& visit) {
  constexpr std::uint32_t kAtOnce = kWordBases - kWord + 1;
  for (; begin + kAtOnce <= end; begin += kAtOnce) {
    const std::uint64_t packed = bases.at(begin);
#pragma GCC unroll 32
    for (std::uint32_t at = 0; at < kAtOnce; ++at) visit((packed >> 2 * at) % kWords);
  }
  for (; begin < end; ++begin) visit(bases.at(begin) % kWords);
}

/// The least that a difference takes from the reward for every query letter, in halves.
std::int32_t least_loss(const DnaRules& rules) {
  if (rules.gaps == Gaps::kGreedy) return rules.reward - 2 * rules.penalty;
  return 2 * std::min({rules.reward - rules.penalty, rules.gap_costs.first(),
                       rules.reward + rules.gap_costs.extend});
}

struct Room {
  std::array<std::uint8_t, kWords> marks{};
  std::uint8_t mark = 0;
  std::array<bool, kLongestRecord> occurs;
  std::array<std::int32_t, kLongestRecord + 1> best_from;
};

}  // namespace

std::int32_t bound_by_words(const DnaRules& rules, const DnaSequences& sequences, const Segment& seed) {
  const QueryStrand& strand = sequences.strands[seed.strand];
  const std::uint32_t length = strand.end - strand.begin;
  const std::uint32_t begin = sequences.bounds[seed.record];
  const std::uint32_t end = sequences.bounds[seed.record + 1];
  if (std::max(length, end - begin) > kLongestRecord || std::min(length, end - begin) < kWord)
    return kUnbounded;

  thread_local const auto own = std::make_unique<Room>();
  Room& room = *own;
  if (++room.mark == 0) {
    room.marks.fill(0);
    room.mark = 1;
  }
  const std::uint8_t mark = room.mark;
  for_each_word(sequences.subjects.packed, begin, end - kWord + 1,
                [&](auto word) { room.marks[word] = mark; });
  bool* occurs = room.occurs.data();
  for_each_word(sequences.queries.packed, strand.begin, strand.end - kWord + 1,
                [&](auto word) { *occurs++ = room.marks[word] == mark; });

  // From each start, an alignment ends within the next missing word, or has a difference at its last letter.
  const std::int32_t reward = 2 * rules.reward;
  const std::int32_t loss = least_loss(rules);
  constexpr auto kWhole = static_cast<std::int32_t>(kWord);
  for (std::uint32_t left = 0; left < kWord; ++left)
    room.best_from[length - left] = static_cast<std::int32_t>(left) * reward;
  std::int32_t best = (kWhole - 1) * reward;
  for (std::int32_t from = best, at = static_cast<std::int32_t>(length) - kWhole; at >= 0; --at) {
    const std::int32_t across =
        std::max((kWhole - 1) * reward, kWhole * reward - loss + room.best_from[at + kWhole]);
    from += reward;
    from ^= (from ^ across) & -static_cast<std::int32_t>(!room.occurs[at]);  // which cannot be predicted
    best = std::max(best, room.best_from[at] = from);
  }
  const std::uint32_t codes = sequences.queries.codes.letters_in(strand.begin, strand.end) +
                              sequences.subjects.codes.letters_in(begin, end);
  return divide_up(best, 2) + static_cast<std::int32_t>(gain_from_code(rules) * codes);
}

}  // namespace shardblast::kernels
