// The block filter: what every form of it computes.
//
// Query and subject are each cut into overlapping windows. For a pair of windows, with b a block of 8
// subject letters and n a query position from -7 on:
//
//   W[b][n] = sum over p < 8 of query[n + p][subject[8 b + p]]
//   H[b][n] = max(0, H[b - 1][n - 8] + W[b][n])
//
// The query's scores are those of filter_row(). Positions outside a window score 0. A pair of sequences
// passes if any H reaches its threshold. Windows depend only on a sequence's length, so the result never
// depends on what else is in a batch or a slab.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "kernels/protein_scan/joined_profiles.hpp"

namespace shardblast::kernels {

inline constexpr std::uint32_t kBlock = 8;
/// Eight such scores fit a byte, and each is exact in FP8.
inline constexpr int kLargestFilterScore = 15;
inline constexpr int kLargestThreshold = 255;

/// Subject letters are folded into these. Each of the first 16 has a slot in the tensor cores' products.
inline constexpr std::string_view kFilterSymbols = "ANDYWCELQRSMVIHPGKFT*";
inline constexpr int kFilterLetters = kFilterSymbols.size();
inline constexpr int kFilterSlots = 16;

/// A letter without a slot scores what some that have one add up to.
struct LetterSum {
  char letter;
  std::string_view added;
  std::string_view subtracted;
};
/// Of all sets of four sums that share no letter, these lose the least of BLOSUM62's information: 1.3%. The
/// terms of a sum lie all in the even pairs of slots or all in the odd ones, which makes it 2:4 sparse.
inline constexpr std::array<LetterSum, 4> kResidueSums{
    {{'G', "ANW", "CQ"}, {'K', "RV", "I"}, {'F', "DY", "E"}, {'T', "LS", "M"}}};
/// These are so unlike each other that the sum is low against nearly every letter.
inline constexpr LetterSum kStopSum{'*', "HPL", ""};

inline constexpr std::uint32_t kPanelColumns = 1024;
inline constexpr std::uint32_t kQueryWindow = kPanelColumns - kBlock;
inline constexpr std::uint32_t kSubjectWindow = 1024;
/// Ungapped alignments up to this length lie whole in some window; longer ones are far above threshold.
inline constexpr std::uint32_t kWindowOverlap = 64;

/// Equal windows that cover a sequence, each starting on a block edge.
class Windows {
 public:
  SHARDBLAST_HOST_DEVICE constexpr Windows(std::uint32_t length, std::uint32_t longest)
      : length_(length),
        count_(length <= longest ? 1 : divide_up(length - kWindowOverlap, longest - kWindowOverlap)),
        step_(count_ == 1 ? length : round_up(divide_up(length - kWindowOverlap, count_), kBlock)) {}

  [[nodiscard]] SHARDBLAST_HOST_DEVICE constexpr std::uint32_t count() const { return count_; }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE constexpr std::uint32_t start(std::uint32_t index) const {
    return index * step_;
  }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE constexpr std::uint32_t size(std::uint32_t index) const {
    return index + 1 == count_ ? length_ - start(index) : step_ + kWindowOverlap;
  }
  [[nodiscard]] Letters of(Letters sequence, std::uint32_t index) const {
    return sequence.subspan(start(index), size(index));
  }
  [[nodiscard]] Profile of(const Profile& profile, std::uint32_t index) const {
    return profile.part(start(index), size(index));
  }

 private:
  std::uint32_t length_;
  std::uint32_t count_;
  std::uint32_t step_;
};

/// Thresholds are sums of a query's and a subject's term, in 1/256 of a score.
inline constexpr int kTermBits = 8;

/// slope * log2(length), in integers so that host and device agree.
SHARDBLAST_HOST_DEVICE constexpr std::int32_t length_term(std::uint32_t length, std::int32_t slope) {
  std::int32_t whole = 0;
  while (length >> whole > 1) ++whole;
  const auto fraction = static_cast<std::int32_t>((std::uint64_t{length} << 8 >> whole) & 255);
  const std::int32_t bulge = fraction * (256 - fraction) * 89 >> 16;  // log2(1 + x) - x, within 0.008
  return (whole * 256 + fraction + bulge) * slope >> 8;
}

SHARDBLAST_HOST_DEVICE constexpr int filter_threshold(std::int32_t query_term, std::int32_t subject_term) {
  const int threshold = (query_term + subject_term + (1 << kTermBits) - 1) >> kTermBits;
  return threshold < kLargestThreshold ? threshold : kLargestThreshold;
}

using FoldedLetters = std::array<std::uint8_t, kMatrixSize>;

/// Each subject letter's place in kFilterSymbols; kFilterLetters, which scores 0, for X, O and padding.
inline constexpr FoldedLetters kFoldedLetters = [] {
  constexpr std::string_view kRare = "BJZU";
  constexpr std::string_view kTakenFor = "DLEC";
  FoldedLetters folded{};
  folded.fill(kFilterLetters);
  for (std::uint8_t place = 0; place < kFilterLetters; ++place)
    folded[residue(kFilterSymbols[place])] = place;
  for (std::size_t at = 0; at < kRare.size(); ++at)
    folded[residue(kRare[at])] = folded[residue(kTakenFor[at])];
  return folded;
}();

/// The scores nearest to `row`, and within kLargestFilterScore, in which every LetterSum holds. Indexed by
/// folded letter.
ByteRow filter_row(const ScoreRow& row);

}  // namespace shardblast::kernels
