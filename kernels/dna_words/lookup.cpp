#include "kernels/dna_words/lookup.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace shardblast::kernels {
namespace {

std::uint32_t bits_of(std::uint32_t count) { return static_cast<std::uint32_t>(std::bit_width(count)); }

/// Long enough that few look-ups meet a chance match; the rest of the word buys longer strides.
std::uint32_t key_length_for(std::uint32_t length, std::uint32_t entries) {
  return std::min(length, std::clamp(bits_of(entries) / 2 + 4, 11U, 18U));
}

}  // namespace

WordTableShape::WordTableShape(std::uint32_t length, std::uint64_t pattern, std::uint32_t positions,
                               std::uint64_t subject_bases) {
  constexpr std::uint64_t kLookupsPerEntry = 12;  // of equal cost
  const bool is_contiguous = pattern == first_bases(length);
  std::uint32_t key_length = length;
  std::uint64_t least_cost = std::numeric_limits<std::uint64_t>::max();
  for (std::uint32_t stride = 1; is_contiguous && stride <= length; ++stride) {
    const std::uint32_t key = key_length_for(length, positions / stride);
    std::uint32_t other = (length - key + 1) / stride;
    while (other > 1 && std::gcd(stride, other) > 1) --other;
    if (other == 0) continue;
    if (const std::uint64_t cost = kLookupsPerEntry * positions / stride + subject_bases / other;
        cost < least_cost) {
      least_cost = cost;
      key_length = key;
      query_stride = stride;
      subject_stride = other;
    }
  }
  entries = divide_up(positions, query_stride);
  const std::uint32_t entry_bits = bits_of(entries);
  key_span = first_bases(key_length);
  key_bits = (pattern & key_span) * 3;
  bitmap_bits = std::clamp(entry_bits + 4, 16U, 31U);
  const bool needs_no_hash = is_contiguous && 2 * key_length <= bitmap_bits;
  if (needs_no_hash) bitmap_bits = 2 * key_length;
  multiplier = needs_no_hash ? std::uint64_t{1} << (64 - bitmap_bits) : 0x9E3779B97F4A7C15;
  bucket_bits = std::min(bitmap_bits, entry_bits + (entry_bits <= 21 ? 2 : 0));
}

std::vector<WordLookup> make_lookups(const DnaRules& rules, const PackedQueries& queries,
                                     std::uint64_t subject_bases) {
  std::int32_t highest_drop = 0;
  std::int32_t lowest_trigger = std::numeric_limits<std::int32_t>::max();
  for (const QueryStrand& strand : queries.strands) {
    if (strand.begin == strand.end) continue;
    highest_drop = std::max(highest_drop, strand.thresholds.gapless_drop);
    lowest_trigger = std::min(lowest_trigger, strand.thresholds.trigger);
  }
  const WordRule& word = rules.word;
  const std::uint32_t length = std::min(word.length, kWordBases);
  std::vector<std::uint64_t> patterns{word.is_contiguous() ? first_bases(length) : word.patterns[0]};
  if (word.patterns[1] != 0) patterns.push_back(word.patterns[1]);
  std::vector<WordLookup> lookups;
  lookups.reserve(patterns.size());
  for (std::size_t at = 0; at < patterns.size(); ++at) {
    lookups.push_back({.words = queries.words.data(),
                       .strand_of_word = queries.strand_of_word.data(),
                       .strands = queries.strands.data(),
                       .length = length,
                       .pattern = patterns[at],
                       .other_pattern = patterns[patterns.size() - 1 - at],
                       .is_contiguous = word.is_contiguous(),
                       .two_hit_window = word.is_contiguous() || word.two_hit_window >= 2 * kWordBases
                                             ? 0
                                             : word.two_hit_window,
                       .reward = rules.reward,
                       .penalty = rules.penalty,
                       .highest_drop = highest_drop,
                       .lowest_trigger = lowest_trigger,
                       .shape = WordTableShape(length, patterns[at], queries.positions(), subject_bases)});
  }
  return lookups;
}

}  // namespace shardblast::kernels
