#include "database/base_packing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

Letter base_at(Letter code, std::uint64_t position) {
  position = (position ^ position >> 30) * 0xBF58476D1CE4E5B9;  // SplitMix64's mixer
  position = (position ^ position >> 27) * 0x94D049BB133111EB;
  unsigned choices = kBasesOfCode.at(code);
  for (auto skipped = (position >> 32) % static_cast<unsigned>(std::popcount(choices)); skipped > 0;
       --skipped) {
    choices &= choices - 1;
  }
  return static_cast<Letter>(std::countr_zero(choices));
}

constexpr auto kLettersOfByte = [] {
  std::array<std::array<Letter, 4>, 256> letters{};
  for (unsigned byte = 0; byte < letters.size(); ++byte) {
    for (unsigned at = 0; at < 4; ++at) letters[byte][at] = byte >> 2 * at & 3;
  }
  return letters;
}();

}  // namespace

void add_to_runs(std::vector<StoredRun>& runs, std::size_t at, Letter code) {
  if (!runs.empty() && runs.back().code == code && runs.back().start + runs.back().length == at) {
    ++runs.back().length;
  } else {
    runs.push_back({static_cast<std::uint32_t>(at), 1, code});
  }
}

std::vector<std::uint8_t> pack_bases(Letters letters, std::uint64_t first_letter,
                                     std::vector<StoredRun>& ambiguities) {
  std::vector<std::uint8_t> packed(divide_up<std::size_t>(letters.size(), 4));
  for (std::size_t byte = 0; byte < packed.size(); ++byte) {
    std::uint32_t four = ~0U;
    if (4 * byte + 4 <= letters.size()) std::memcpy(&four, &letters[4 * byte], sizeof four);
    if ((four & 0xFCFCFCFC) == 0) {
      packed[byte] = static_cast<std::uint8_t>(four * 0x01041040 >> 24);  // gathers the four pairs of bits
      continue;
    }
    for (std::size_t at = 4 * byte; at < std::min(4 * byte + 4, letters.size()); ++at) {
      if (letters[at] >= kPlainBases) add_to_runs(ambiguities, at, letters[at]);
      packed[byte] |= base_at(letters[at], first_letter + at) << at % 4 * 2;
    }
  }
  return packed;
}

void unpack_bases(std::span<const std::uint8_t> packed, std::size_t first, std::span<Letter> letters) {
  std::size_t at = 0;
  const auto unpack_one = [&] { letters[at] = kLettersOfByte[packed[(first + at) / 4]][(first + at) % 4]; };
  for (; at < letters.size() && (first + at) % 4 != 0; ++at) unpack_one();
  for (const std::uint8_t* byte = packed.data() + (first + at) / 4; at + 4 <= letters.size(); at += 4)
    std::memcpy(&letters[at], kLettersOfByte[*byte++].data(), 4);
  for (; at < letters.size(); ++at) unpack_one();
}

void copy_bases(std::span<const std::uint8_t> from, std::size_t from_base, std::span<std::uint8_t> to,
                std::size_t to_base, std::size_t count) {
  const std::size_t end = to_base + count;
  const auto copy_one = [&] {
    const unsigned shift = to_base % 4 * 2;
    const unsigned base = from[from_base / 4] >> from_base % 4 * 2 & 3;
    to[to_base / 4] = static_cast<std::uint8_t>((to[to_base / 4] & ((1U << shift) - 1)) | base << shift);
    ++from_base, ++to_base;
  };
  while (to_base < end && to_base % 4 != 0) copy_one();
  const std::size_t bytes =
      std::max<std::size_t>((end - to_base) / 4, 1) - 1;  // the last may have no byte after it
  const std::uint8_t* source = from.data() + from_base / 4;
  std::uint8_t* target = to.data() + to_base / 4;
  const unsigned shift = from_base % 4 * 2;
  std::size_t at = 0;
  for (std::array<std::uint64_t, 2> words{}; at + 8 <= bytes; at += 8) {
    std::memcpy(words.data(), source + at, 8);
    std::memcpy(&words[1], source + at + 1, 8);
    words[0] = words[0] >> shift | words[1] << (8 - shift);
    std::memcpy(target + at, words.data(), 8);
  }
  for (; at < bytes; ++at)
    target[at] = static_cast<std::uint8_t>((source[at] | source[at + 1] << 8) >> shift);
  from_base += 4 * bytes;
  to_base += 4 * bytes;
  while (to_base < end) copy_one();
}

}  // namespace shardblast
