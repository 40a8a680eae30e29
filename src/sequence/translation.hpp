// DNA read as protein.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/alphabet.hpp"
#include "sequence/interval.hpp"

namespace shardblast {

/// Frames 1 to 3 start at the first three bases, and -1 to -3 at the last three. A protein is frame 0.
inline constexpr std::array kFrames{1, 2, 3, -1, -2, -3};

/// The residues in a frame of a sequence of this many letters.
constexpr std::uint64_t frame_length(std::uint64_t letters, int frame) {
  if (frame == 0) return letters;
  const auto skipped = static_cast<std::uint64_t>(frame < 0 ? -frame : frame) - 1;
  return letters < skipped ? 0 : (letters - skipped) / 3;
}

/// Residues of one frame, counted from 0 in the frame's own direction.
struct FrameRange {
  int frame = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// 1, -1, or 0 for a protein.
constexpr int strand_of(int frame) { return static_cast<int>(frame > 0) - static_cast<int>(frame < 0); }

/// Where a range lies in a sequence of this many letters.
constexpr Interval letters_of(const FrameRange& range, std::uint64_t letters) {
  if (range.frame == 0) return {range.begin, range.end};
  if (range.frame > 0) return {3 * range.begin + range.frame - 1, 3 * range.end + range.frame - 1};
  const std::uint64_t top = letters + range.frame + 1;
  return {top - 3 * range.end, top - 3 * range.begin};
}

/// BLAST+ shows an ambiguous codon as B, Z or J, but scores it as X.
std::vector<Letter> as_scored(std::vector<Letter> translation);

class GeneticCode {
 public:
  /// Takes NCBI's number, and refuses one that it has not given.
  explicit GeneticCode(int number);

  /// Indexed by a codon of plain bases: its first, 4 times its second and 16 times its third.
  [[nodiscard]] std::array<Letter, 64> plain_codons() const;
  /// `bases` may hold ambiguity codes. A codon with several readings gives B, Z or J if one fits, or else X.
  [[nodiscard]] std::vector<Letter> translate(Letters bases, int frame) const;

 private:
  std::array<Letter, 4096> residues_{};  ///< by codon, with 4 bits for each base
  std::array<Letter, 4096> reversed_{};  ///< the same, for its reverse complement
};

}  // namespace shardblast
