// The block filter: what every form of it computes.
//
// Query and subject are each cut into overlapping windows. For a pair of windows, with b a block of 8
// subject letters and n a query position from -7 on:
//
//   W[b][n] = sum over p < 8 of query[n + p][subject[8 b + p]]
//   H[b][n] = max(0, H[b - 1][n - 8] + W[b][n])
//
// Positions outside a window score 0. A pair of sequences passes if any H reaches its threshold. Windows
// depend only on a sequence's length, so the result never depends on what else is in a batch or a slab.
#pragma once

#include <cstdint>

#include "kernels/protein_scan/joined_profiles.hpp"

namespace shardblast::kernels {

inline constexpr std::uint32_t kBlock = 8;
/// Eight such scores fit a byte, and each is exact in FP8.
inline constexpr int kLargestFilterScore = 15;
inline constexpr int kLargestThreshold = 255;
/// Subject letters are folded into this many: three planes of eight for the tensor cores.
inline constexpr int kFilterLetters = 24;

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

/// A subject letter's place among the filter's letters; kFilterLetters for padding.
SHARDBLAST_HOST_DEVICE constexpr int fold_letter(Letter letter) {
  constexpr int kC = 4, kL = 10, kJ = 21, kX = 23, kStop = 24, kU = 25, kO = 26;
  switch (letter) {
    case kJ:
      return kL;
    case kStop:
      return kJ;
    case kU:
      return kC;
    case kO:
      return kX;
    case kPadding:
      return kFilterLetters;
    default:
      return letter;
  }
}

/// Indexed by folded subject letter, and clamped to kLargestFilterScore; 0 for padding.
ByteRow filter_row(const ScoreRow& row);

}  // namespace shardblast::kernels
