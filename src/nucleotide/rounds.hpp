// BLAST+ extends a pair's segments one after another, and passes over each that an earlier extension
// contains. Rounds reach the same outcome with many extensions at once, also within one pair: each round
// extends the segments that look as if they will be needed, and then the rule is applied to what is known.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/dna/contract.hpp"

namespace shardblast {

using kernels::SeededPair;
using kernels::Segment;

class Rounds {
 public:
  /// Each pair names a run of `segments`, in the order in which they count. Both must outlive the rounds.
  Rounds(std::span<const Segment> segments, std::span<const SeededPair> pairs, std::int32_t separation);
  ~Rounds();

  /// The segments to extend next; none when all is settled.
  std::vector<Segment> next_jobs();
  /// For each of those, its extension. One with a negative score is dropped, and contains nothing.
  void add_outcomes(std::span<const Segment> outcomes);
  /// Instead of rounds: each segment is its own outcome.
  void settle_as_they_are();

  /// Calls `visit(number, outcome)` for a pair's outcomes that count, in order. Outcomes are numbered as they
  /// were added.
  template <class Visit>
  void for_each_kept(const SeededPair& pair, const Visit& visit) const {
    for (const Item& item : std::span(items_).subspan(pair.first_seed, pair.seeds)) {
      if (item.counts) visit(item.outcome, outcomes_[item.outcome]);
    }
  }

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  struct Item {
    std::uint32_t outcome = kNone;
    std::uint32_t container = kNone;  ///< an item whose outcome contains this one
    bool counts = false;
  };
  class Index;
  struct Progress {
    const SeededPair* pair;
    std::uint32_t settled;  ///< the items before it
    std::uint32_t first_job = 0;
    std::uint32_t jobs = 0;
    std::unique_ptr<Index> index;  ///< for a pair with many segments
  };

  void plan(Progress& progress, std::vector<std::uint32_t>& wanted);
  [[nodiscard]] std::uint32_t find_container(const Progress& progress, std::uint32_t item) const;
  void thin_out(const Progress& progress, std::vector<std::uint32_t>& wanted) const;

  std::span<const Segment> segments_;
  std::int32_t separation_;
  std::vector<Item> items_;
  std::vector<Segment> outcomes_;
  std::vector<Progress> open_;
  std::vector<std::uint32_t> jobs_;  ///< the items of the last round
  std::uint32_t round_ = 0;
};

}  // namespace shardblast
