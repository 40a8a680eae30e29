// A profile's scores, scaled to suit one subject's composition. The host and the GPU share the arithmetic.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/composition/steps.hpp"

namespace shardblast::kernels {

/// Not yet scaled or rounded.
struct alignas(16) FineRow {
  float scores[kMatrixSize];
};

struct ProfileScale {
  static constexpr int kC = residue('C');
  static constexpr int kO = residue('O');
  static constexpr int kU = residue('U');
  static constexpr int kX = residue('X');
  static constexpr int kStop = residue('*');

  float ratio;
  float weights[kStandardResidues];  ///< the subject's frequencies, times the ratio
  bool has_rare_letters;             ///< the subject

  SHARDBLAST_HOST_DEVICE void apply(const FineRow& fine, std::int16_t* row) const {
    constexpr int kLanes = 4;  // of the host's vectors
    const auto nearest = [](float score) {
      return static_cast<std::int16_t>(score + (score < 0 ? -0.5F : 0.5F));
    };
    for (int a = 0; a < kMatrixSize; ++a) row[a] = nearest(ratio * fine.scores[a]);
    row[kU] = row[kC];
    if (!has_rare_letters) return;  // the rest takes as long
    float sums[kLanes] = {};
    for (int a = 0; a < kStandardResidues; a += kLanes) {
      for (int lane = 0; lane < kLanes; ++lane) sums[lane] += weights[a + lane] * fine.scores[a + lane];
    }
    const float mean = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    row[kX] = row[kO] = nearest(mean < kHighestX ? mean : float{kHighestX});
    row[kStop] = nearest(fine.scores[kStop]);
  }
};

/// Rows that are made wherever they are needed.
class ScaledProfile {
 public:
  ScaledProfile(std::span<const FineRow> fine, const ProfileScale& scale) : fine_(fine), scale_(scale) {}

  [[nodiscard]] std::span<const FineRow> fine() const { return fine_; }
  [[nodiscard]] const ProfileScale& scale() const { return scale_; }
  /// The first call is for one thread alone.
  [[nodiscard]] std::span<const ScoreRow> on_host() const {
    for (on_host_.reserve(fine_.size()); on_host_.size() < fine_.size();) {
      const FineRow& fine = fine_[on_host_.size()];
      scale_.apply(fine, on_host_.emplace_back().data());
    }
    return on_host_;
  }

 private:
  std::span<const FineRow> fine_;
  ProfileScale scale_;
  mutable std::vector<ScoreRow> on_host_;
};

}  // namespace shardblast::kernels
