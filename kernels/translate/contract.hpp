// Packed DNA read as protein, on both strands.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/common/packed_bases.hpp"

namespace shardblast::kernels {

/// Indexed by a codon as it lies in packed bases.
struct CodonTable {
  Letter residues[64];
};

/// Each run of codons gives two proteins of one length: run i gives protein 2 i, and its reverse complement
/// protein 2 i + 1.
struct Translation {
  /// Where each run starts in the slab. A run ends two words before the slab does, or earlier.
  std::span<const std::uint32_t> first_bases;
  /// Those of the proteins, as in SlabSource.
  std::span<const std::uint32_t> bounds;
  CodonTable code;
};

/// Writes every `step`-th codon of a run, from `first` on. `bounds` points to those of its two proteins.
SHARDBLAST_HOST_DEVICE inline void translate_run(PackedBases bases, std::uint32_t first_base,
                                                 const std::uint32_t* bounds, const CodonTable& code,
                                                 Letter* proteins, std::uint32_t first, std::uint32_t step) {
  const std::uint32_t codons = bounds[1] - bounds[0];
  Letter* forward = proteins + bounds[0];
  for (std::uint32_t at = first; at < codons; at += step) {
    const auto codon = static_cast<std::uint32_t>(bases.at(first_base + 3 * at) & 63);
    forward[at] = code.residues[codon];
    forward[2 * codons - 1 - at] = code.residues[63 - (codon >> 4 | (codon & 12) | (codon & 3) << 4)];
  }
}

}  // namespace shardblast::kernels
