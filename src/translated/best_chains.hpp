#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "align/alignment.hpp"

namespace shardblast {

struct ChainLink {
  std::int64_t score = 0;
  Point begin;
  Point end;  ///< past `begin` in both sequences
};

/// The best chain of a set of links that keeps shrinking. In a chain each link begins past the end of the one
/// before, in both sequences, and is worth its score less a toll. A link that is worth nothing stays alone.
class BestChains {
 public:
  /// With a `reach`, a link begins at most that far past the end. `links` must outlive this.
  BestChains(std::span<const ChainLink> links, std::int64_t toll, std::optional<std::uint64_t> reach);

  /// Indexes of links; of equal chains, the one with the lowest. Some link must be left.
  [[nodiscard]] std::vector<std::size_t> best();
  void remove(std::size_t link) { removed_[link] = true; }

 private:
  static constexpr std::size_t kNone = SIZE_MAX;

  /// The best chain from some link on. Lesser is better.
  struct Tail {
    std::int64_t loss = 0;  ///< its worth, negated
    std::size_t first = kNone;
    auto operator<=>(const Tail&) const = default;
  };

  void chain_all();
  void chain_at_any_distance();
  void set_next(std::size_t link, Tail tail);

  std::span<const ChainLink> links_;
  std::int64_t toll_;
  bool has_reach_;
  std::vector<bool> removed_;
  std::vector<std::size_t> by_begin_;  ///< the links that are worth something, last in the query first
  std::vector<std::size_t> by_end_;    ///< likewise
  std::vector<std::vector<std::size_t>> in_reach_;
  std::vector<Tail> tails_;
  std::vector<std::size_t> next_;
  std::vector<Tail> heap_;
  std::vector<Tail> worthless_;  ///< the best last
};

}  // namespace shardblast
