#include "kernels/dna_words/packed_queries.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace shardblast::kernels {
namespace {

constexpr std::uint32_t kGapWords = kRightReach / kWordBases + 1;
constexpr QueryWord kNothing{0, ~std::uint64_t{0}};

QueryWord pack_word(Letters bases) {
  QueryWord word = kNothing;
  for (std::size_t at = bases.size(); at-- > 0;) {
    word.bases = word.bases << 2 | (bases[at] & 3U);
    word.flags = word.flags << 2 | (bases[at] >> 3 & 1U) | (bases[at] >> 1 & 2U);
  }
  return word;
}

}  // namespace

PackedQueries::PackedQueries(std::span<const SeedQuery> queries) : query_of_word(kGapWords) {
  for (const SeedQuery& query : queries) {
    const auto begin = static_cast<std::uint32_t>(query_of_word.size() * kWordBases);
    const auto length = static_cast<std::uint32_t>(query.bases.size());
    query_of_word.insert(query_of_word.end(), divide_up(length, kWordBases) + kGapWords,
                         static_cast<std::uint32_t>(places.size()));
    places.push_back({begin, begin + length, query.trigger, query.target});
  }
  words.assign(query_of_word.size(), kNothing);
  if (queries.empty()) return;
  tbb::parallel_for(std::size_t{kGapWords}, words.size(), [&](std::size_t word) {
    const Letters bases = queries[query_of_word[word]].bases;
    const std::size_t first = word * kWordBases - places[query_of_word[word]].begin;
    if (first < bases.size())
      words[word] = pack_word(bases.subspan(first, std::min<std::size_t>(kWordBases, bases.size() - first)));
  });
}

WordTableShape::WordTableShape(const WordRule& word, std::uint32_t positions) {
  const auto position_bits = static_cast<std::uint32_t>(std::bit_width(positions));
  // A key long enough that few look-ups meet a chance match; the rest of the word buys a longer stride.
  const std::uint32_t key_length =
      word.is_plain() ? std::min(word.length, std::clamp(position_bits / 2 + 4, 11U, 18U)) : word.length;
  key_span = first_bases(key_length);
  key_bits = (word.pattern & key_span) * 3;
  stride = word.length - key_length + 1;
  bitmap_bits = std::clamp(position_bits + 4, 16U, 31U);
  const bool needs_no_hash = word.is_plain() && 2 * key_length <= bitmap_bits;
  if (needs_no_hash) bitmap_bits = 2 * key_length;
  multiplier = needs_no_hash ? std::uint64_t{1} << (64 - bitmap_bits) : 0x9E3779B97F4A7C15;
  bucket_bits = std::min(bitmap_bits, position_bits + (position_bits <= 21 ? 2 : 0));
}

}  // namespace shardblast::kernels
