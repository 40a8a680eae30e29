// Seeded genes. The standard code here is independent of the one under test.
#pragma once

#include <string>
#include <string_view>

#include "tests/support/random_dna.hpp"

namespace shardblast::testing {

/// Of plain bases, from the first on.
inline std::string translate_plainly(std::string_view bases) {
  constexpr std::string_view kOrder = "TCAG";
  constexpr std::string_view kCode = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG";
  std::string protein;
  for (; bases.size() >= 3; bases.remove_prefix(3))
    protein += kCode.at(16 * kOrder.find(bases[0]) + 4 * kOrder.find(bases[1]) + kOrder.find(bases[2]));
  return protein;
}

class RandomGenes {
 public:
  explicit RandomGenes(std::uint64_t seed) : residues_(seed), bases_(seed + 1) {}

  std::size_t between(std::size_t lowest, std::size_t highest) { return residues_.between(lowest, highest); }
  std::string protein(std::size_t length) { return decode(residues_.make(length)); }
  std::string spacer(std::size_t length) { return bases_.make(length); }

  /// Codes for a relative with so many substitutions and gaps in a hundred residues.
  std::string gene(const std::string& protein, std::size_t substitutions = 0, std::size_t gaps = 0) {
    std::string bases;
    for (const char wanted : decode(residues_.mutate(encode(protein), substitutions, gaps))) {
      std::string codon = bases_.make(3);
      while (translate_plainly(codon).front() != wanted) codon = bases_.make(3);
      bases += codon;
    }
    return bases;
  }

  /// Relatives' genes between spacers, on either strand. Every other one has a frameshift.
  std::string contig(const std::string& protein, std::size_t genes, std::size_t longest_spacer) {
    std::string bases = spacer(between(0, longest_spacer));
    while (genes-- > 0) {
      std::string next = gene(protein, between(10, 45), 2);
      if (between(0, 1) == 0) next.erase(between(0, next.size() - 1), 1);
      bases += between(0, 1) == 0 ? next : other_strand(next);
      bases += spacer(between(0, longest_spacer));
    }
    return bases;
  }

 private:
  RandomSequences residues_;
  RandomDna bases_;
};

}  // namespace shardblast::testing
