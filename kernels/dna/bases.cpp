#include "kernels/dna/bases.hpp"

#include <algorithm>
#include <cstring>

namespace shardblast::kernels {

void Bases::unpack(std::uint32_t begin, std::uint32_t end, Letter* out) const {
  std::uint32_t position = begin;
  for (; end - position >= kWordBases; position += kWordBases) {
    const std::uint64_t word = packed.at(position);
    for (std::uint32_t part = 0; part < kWordBases; part += 8) {
      std::uint64_t eight = word >> 2 * part & 0xFFFF;
      eight = (eight | eight << 24) & 0x000000FF000000FF;
      eight = (eight | eight << 12) & 0x000F000F000F000F;
      eight = (eight | eight << 6) & 0x0303030303030303;
      std::memcpy(out + (position - begin) + part, &eight, sizeof eight);
    }
  }
  for (std::uint64_t word = position < end ? packed.at(position) : 0; position < end; ++position, word >>= 2)
    out[position - begin] = word & 3;
  for (std::uint32_t at = codes.after(begin); at < codes.count && codes.runs[at].begin < end; ++at) {
    const CodeRun& run = codes.runs[at];
    std::fill(out + (std::max(run.begin, begin) - begin), out + (std::min(run.end, end) - begin), run.code);
  }
}

}  // namespace shardblast::kernels
