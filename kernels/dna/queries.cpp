#include "kernels/dna/queries.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace shardblast::kernels {
namespace {

constexpr std::uint32_t kGapWords = 3;
constexpr QueryWord kOutside{0, ~std::uint64_t{0}};
constexpr std::array<Letter, 15> kComplements{3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 13, 12, 11, 10, 14};

/// The low two bits of each of eight bytes.
std::uint64_t gather(std::uint64_t bytes) {
  bytes &= 0x0303030303030303;
  bytes = (bytes | bytes >> 6) & 0x000F000F000F000F;
  bytes = (bytes | bytes >> 12) & 0x000000FF000000FF;
  return (bytes | bytes >> 24) & 0xFFFF;
}

QueryWord pack_word(Letters strand_letters, std::size_t first, bool is_minus) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  const std::size_t count = std::min<std::size_t>(kWordBases, strand_letters.size() - first);
  std::array<std::uint64_t, 4> bytes{};
  auto* letters = reinterpret_cast<Letter*>(bytes.data());
  if (is_minus) {
    std::memcpy(letters + kWordBases - count, &strand_letters[strand_letters.size() - first - count], count);
    std::ranges::reverse(bytes);
    for (std::uint64_t& eight : bytes) eight = __builtin_bswap64(eight) ^ 3 * kOnes;
  } else {
    std::memcpy(letters, &strand_letters[first], count);
  }
  QueryWord word{0, ~(3 * first_bases(static_cast<std::uint32_t>(count)))};
  for (std::size_t part = 0; part < bytes.size(); ++part) {
    const std::uint64_t is_code = (bytes[part] >> 2 | bytes[part] >> 3) & kOnes;
    word.bases |= gather(bytes[part]) << 16 * part;
    word.flags |= gather(is_code | (bytes[part] >> 6 & kOnes & ~is_code) << 1) << 16 * part;
  }
  return word;
}

}  // namespace

PackedQueries::PackedQueries(std::span<const DnaQuery> queries) : strand_of_word(kGapWords) {
  strands.reserve(2 * queries.size());
  for (const DnaQuery& query : queries) {
    for (const bool is_searched : query.has_strand) {
      const auto begin = static_cast<std::uint32_t>(strand_of_word.size() * kWordBases);
      const auto length = static_cast<std::uint32_t>(is_searched ? query.letters.size() : 0);
      strand_of_word.insert(strand_of_word.end(), length == 0 ? 0 : divide_up(length, kWordBases) + kGapWords,
                            static_cast<std::uint32_t>(strands.size()));
      strands.push_back({begin, begin + length, query.thresholds});
      longest = std::max(longest, length);
    }
  }
  words.assign(strand_of_word.size(), kOutside);
  bases.resize(words.size());
  tbb::parallel_for(std::size_t{kGapWords}, words.size(), [&](std::size_t word) {
    const std::uint32_t strand = strand_of_word[word];
    if (word * kWordBases >= strands[strand].end) return;
    words[word] =
        pack_word(queries[strand / 2].letters, word * kWordBases - strands[strand].begin, strand % 2 == 1);
    bases[word] = words[word].bases;
  });

  for (std::uint32_t word = 0; word < words.size(); ++word) {
    const std::uint64_t flags = words[word].flags;
    for (std::uint64_t set = flags & ~(flags >> 1) & kEveryBase; set != 0; set &= set - 1) {
      const std::uint32_t position = word * kWordBases + count_before(set);
      const std::uint32_t strand = strand_of_word[word];
      const Letters letters = queries[strand / 2].letters;
      const std::uint32_t code =
          strand % 2 == 0 ? letters[position - strands[strand].begin] & ~kSoftMasked
                          : kComplements.at(letters[strands[strand].end - 1 - position] & ~kSoftMasked);
      if (codes.empty() || codes.back().end != position || codes.back().code != code)
        codes.push_back({position, position, code});
      ++codes.back().end;
    }
  }
}

}  // namespace shardblast::kernels
