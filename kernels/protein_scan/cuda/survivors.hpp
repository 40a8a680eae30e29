// Turns a filter's survivors into lists. Everything is counted before it is written, so nothing can overflow.
#pragma once

#include <cstdint>

#include "kernels/smith_waterman/cuda/score.hpp"

namespace shardblast::kernels::cuda {

/// Class 0 holds the subjects longer than `top_edge`, and each further class has half the edge of the one
/// before.
inline constexpr std::uint32_t kLengthClasses = 4;

class Survivors {
 public:
  virtual ~Survivors() = default;
  /// Writes a run for each query and class.
  virtual void count(const OrderedSubjects& subjects, std::uint32_t queries, std::uint32_t top_edge,
                     SurvivorRun* runs, const Stream& stream) const = 0;
  /// Writes the places of each run's subjects, in order.
  virtual void list(const ScoreRun* runs, std::uint32_t run_count, std::uint32_t* places,
                    const Stream& stream) const = 0;
};

class MarkedSurvivors final : public Survivors {
 public:
  explicit MarkedSurvivors(BitMatrix bits) : bits_(bits) {}
  void count(const OrderedSubjects& subjects, std::uint32_t queries, std::uint32_t top_edge,
             SurvivorRun* runs, const Stream& stream) const override;
  void list(const ScoreRun* runs, std::uint32_t run_count, std::uint32_t* places,
            const Stream& stream) const override;

 private:
  BitMatrix bits_;
};

/// A pair as one number, which sorts by query and then by the subject's place.
SHARDBLAST_HOST_DEVICE constexpr std::uint64_t pair_key(std::uint32_t query, std::uint32_t place) {
  return std::uint64_t{query} << 32 | place;
}

/// For filters that pass too few pairs to give each a bit.
class SortedSurvivors final : public Survivors {
 public:
  /// `keys` is in device memory.
  SortedSurvivors(const std::uint64_t* keys, std::uint32_t count) : keys_(keys), count_(count) {}
  [[nodiscard]] const std::uint64_t* keys() const { return keys_; }
  [[nodiscard]] std::uint32_t size() const { return count_; }
  void count(const OrderedSubjects& subjects, std::uint32_t queries, std::uint32_t top_edge,
             SurvivorRun* runs, const Stream& stream) const override;
  void list(const ScoreRun* runs, std::uint32_t run_count, std::uint32_t* places,
            const Stream& stream) const override;

 private:
  const std::uint64_t* keys_;
  std::uint32_t count_;
};

}  // namespace shardblast::kernels::cuda
