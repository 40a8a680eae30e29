#include "sequence/translation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "sequence/alphabet.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

/// For the codons AAA, AAC, AAG, AAT, ACA and so on.
constexpr std::string_view kStandardCode = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF";

struct Variant {
  int number;
  std::string_view changes;  ///< to the standard code
};

/// NCBI's tables. A codon that is a stop only in some contexts has its residue.
constexpr auto kVariants = std::to_array<Variant>({
    {1, ""},
    {2, "AGA=* AGG=* ATA=M TGA=W"},
    {3, "ATA=M CTA=T CTC=T CTG=T CTT=T TGA=W"},
    {4, "TGA=W"},
    {5, "AGA=S AGG=S ATA=M TGA=W"},
    {6, "TAA=Q TAG=Q"},
    {9, "AAA=N AGA=S AGG=S TGA=W"},
    {10, "TGA=C"},
    {11, ""},
    {12, "CTG=S"},
    {13, "AGA=G AGG=G ATA=M TGA=W"},
    {14, "AAA=N AGA=S AGG=S TAA=Y TGA=W"},
    {15, "TAG=Q"},
    {16, "TAG=L"},
    {21, "AAA=N AGA=S AGG=S ATA=M TGA=W"},
    {22, "TAG=L TCA=*"},
    {23, "TTA=*"},
    {24, "AGA=S AGG=K TGA=W"},
    {25, "TGA=G"},
    {26, "CTG=A"},
    {27, "TAA=Q TAG=Q TGA=W"},
    {28, "TAA=Q TAG=Q TGA=W"},
    {29, "TAA=Y TAG=Y"},
    {30, "TAA=E TAG=E"},
    {31, "TAA=E TAG=E TGA=W"},
    {32, "TAG=W"},
    {33, "AGA=S AGG=K TAA=Y TGA=W"},
});

std::vector<Letter> plain_code(int number) {
  const auto* const variant = std::ranges::find(kVariants, number, &Variant::number);
  if (variant == kVariants.end()) {
    std::array<int, kVariants.size()> numbers{};
    std::ranges::transform(kVariants, numbers.begin(), &Variant::number);
    fail(Fault::kInput, "there is no genetic code {}; the codes are: {}", number, fmt::join(numbers, " "));
  }
  std::vector<Letter> residues = encode(kStandardCode);
  for (std::size_t at = 0; at < variant->changes.size(); at += std::size("AAA=K")) {
    const std::vector<Letter> codon = encode(variant->changes.substr(at, 3), kBaseSymbols);
    residues[16 * codon[0] + 4 * codon[1] + codon[2]] = residue(variant->changes[at + 4]);
  }
  return residues;
}

constexpr std::uint32_t bit_of(char symbol) { return 1U << residue(symbol); }

/// The letter for a set of residues.
Letter common_letter(std::uint32_t residues) {
  if (std::has_single_bit(residues)) return static_cast<Letter>(std::countr_zero(residues));
  if (residues == (bit_of('D') | bit_of('N'))) return residue('B');
  if (residues == (bit_of('E') | bit_of('Q'))) return residue('Z');
  return residues == (bit_of('I') | bit_of('L')) ? residue('J') : residue('X');
}

constexpr std::size_t codon_index(unsigned first, unsigned second, unsigned third) {
  return first | second << 4 | third << 8;
}

}  // namespace

std::vector<Letter> as_scored(std::vector<Letter> translation) {
  for (Letter& letter : translation)
    letter = letter >= kStandardResidues && letter != residue('*') ? residue('X') : letter;
  return translation;
}

GeneticCode::GeneticCode(int number) {
  const std::vector<Letter> plain = plain_code(number);
  const auto allows = [](unsigned code, unsigned base) {
    return code < kBasesOfCode.size() && (kBasesOfCode[code] >> base & 1) != 0;
  };
  for (unsigned codon = 0; codon < residues_.size(); ++codon) {
    std::uint32_t readings = 0;
    for (unsigned reading = 0; reading < plain.size(); ++reading) {
      if (allows(codon & 15, reading >> 4) && allows(codon >> 4 & 15, reading >> 2 & 3) &&
          allows(codon >> 8, reading & 3)) {
        readings |= 1U << plain[reading];
      }
    }
    residues_[codon] = common_letter(readings);
  }
  std::vector<Letter> codes(kBaseSymbols.size());
  std::iota(codes.rbegin(), codes.rend(), 0);
  const std::vector<Letter> complement = reverse_complement(codes);
  for (const Letter a : codes) {
    for (const Letter b : codes) {
      for (const Letter c : codes)
        reversed_[codon_index(a, b, c)] = residues_[codon_index(complement[c], complement[b], complement[a])];
    }
  }
}

std::array<Letter, 64> GeneticCode::plain_codons() const {
  std::array<Letter, 64> plain{};
  for (unsigned codon = 0; codon < plain.size(); ++codon)
    plain[codon] = residues_[codon_index(codon & 3, codon >> 2 & 3, codon >> 4)];
  return plain;
}

std::vector<Letter> GeneticCode::translate(Letters bases, int frame) const {
  std::vector<Letter> protein(frame_length(bases.size(), frame));
  const Letter* codon =
      bases.data() + (protein.empty() ? 0 : letters_of({frame, 0, protein.size()}, bases.size()).begin);
  const Letter* const table = frame < 0 ? reversed_.data() : residues_.data();
  for (Letter& letter : protein) {
    letter = table[codon_index(codon[0], codon[1], codon[2])];
    codon += 3;
  }
  if (frame < 0) std::ranges::reverse(protein);
  return protein;
}

}  // namespace shardblast
