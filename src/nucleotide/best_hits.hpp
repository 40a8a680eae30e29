// Puts a batch's hits on the shortlist, and tells what a further pair must promise to be worth aligning.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/dna/contract.hpp"
#include "search/shortlist.hpp"
#include "settings/settings.hpp"

namespace shardblast {

/// Safe for different queries at once.
///
/// With culling no count of hits is enough, since any may be culled. But an HSP that lies within the query
/// range of one that is better is dominated by it, and dominates nothing that the other does not. So one that
/// has -culling_limit such rivals can go at once, whatever else turns up.
class BestHits {
 public:
  BestHits(const Settings& settings, Shortlist& shortlist);

  /// Later queries have been given up.
  [[nodiscard]] std::uint32_t queries() const { return static_cast<std::uint32_t>(shortlist_.queries()); }
  /// How many pairs of a query are worth aligning before it has hits.
  [[nodiscard]] std::uint32_t usual_count() const { return usual_count_; }
  /// 0 while any pair may matter.
  [[nodiscard]] std::int32_t least_score(std::uint32_t query) const;

  enum class Verdict { kAlign, kSkip, kSkipTheRest };
  /// The rest are the pairs with lower bounds, or the same and earlier in the database.
  [[nodiscard]] Verdict judge(const kernels::SeededPair& pair, std::uint64_t ordinal) const;

  /// Uses the hits up.
  void add(std::uint32_t query, std::span<Hit> hits);
  /// Not while a thread adds.
  void make_room() { shortlist_.make_room(); }

 private:
  /// An HSP as culling sees it.
  struct Cover {
    std::uint64_t begin;
    std::uint64_t end;
    std::int64_t score;
    std::uint64_t ordinal;
  };

  [[nodiscard]] bool is_culled(std::uint32_t query, const Cover& cover) const;
  void drop_culled(std::uint32_t query, std::span<Hit> hits);

  Shortlist& shortlist_;
  const Settings& settings_;
  std::uint32_t culling_limit_;
  std::uint32_t usual_count_;
  std::vector<std::vector<Cover>> rivals_;  ///< for each query, some of the HSPs that it has kept
};

}  // namespace shardblast
