#include "kernels/dna/bases.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace shardblast::kernels {

namespace {

/// The letters of each byte.
constexpr auto kFours = [] {
  std::array<std::uint32_t, 256> fours{};
  for (std::uint32_t byte = 0; byte < fours.size(); ++byte)
    fours[byte] = (byte | byte << 6 | byte << 12 | byte << 18) & 0x03030303;
  return fours;
}();

}  // namespace

void Bases::unpack(std::uint32_t begin, std::uint32_t end, Letter* out) const {
  for (std::uint32_t position = begin; position < end; position += kWordBases) {
    std::array<std::uint32_t, kWordBases / 4> letters;
    for (std::uint64_t word = packed.at(position); std::uint32_t& four : letters) {
      four = kFours[word & 0xFF];
      word >>= 8;
    }
    if (end - position >= kWordBases) {
      std::memcpy(out + (position - begin), letters.data(), kWordBases);
    } else {
      std::memcpy(out + (position - begin), letters.data(), end - position);
    }
  }
  for (std::uint32_t at = codes.after(begin); at < codes.count && codes.runs[at].begin < end; ++at) {
    const CodeRun& run = codes.runs[at];
    std::fill(out + (std::max(run.begin, begin) - begin), out + (std::min(run.end, end) - begin), run.code);
  }
}

}  // namespace shardblast::kernels
