// The best k of lists that are spread over the ranks.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace shardblast {

/// BLAST's order of subjects: E-value ascending, with all under 1e-180 tied; then score descending; then the
/// later in the database first. Lesser keys are better.
class HitOrder {
 public:
  /// After all others.
  HitOrder() = default;
  HitOrder(double evalue, std::int64_t score, std::uint64_t ordinal);
  [[nodiscard]] std::int64_t score() const { return static_cast<std::int64_t>(~score_); }
  [[nodiscard]] std::uint64_t ordinal() const { return ~ordinal_; }
  /// Orders as keys do, but ties more of them. Never 0.
  [[nodiscard]] std::uint64_t badness() const;
  /// Keys order as these do.
  [[nodiscard]] std::array<std::uint64_t, 3> words() const { return {evalue_, score_, ordinal_}; }
  auto operator<=>(const HitOrder&) const = default;

 private:
  std::uint64_t evalue_ = UINT64_MAX;
  std::uint64_t score_ = UINT64_MAX;
  std::uint64_t ordinal_ = UINT64_MAX;
};

/// Each replaces every value by what it makes of all ranks'.
struct Reductions {
  std::function<void(std::span<std::uint32_t>)> sum;
  std::function<void(std::span<std::uint64_t>)> max;
};

/// For each of this rank's sorted lists, how many of its keys are among the best `k` of that list on all
/// ranks. No key may be on two ranks. It is a radix selection on summed histograms, so no key is sent
/// anywhere, and a rank's traffic does not grow with the number of ranks.
std::vector<std::size_t> count_among_best(std::span<const std::vector<HitOrder>> lists, std::size_t k,
                                          const Reductions& over_ranks);

}  // namespace shardblast
