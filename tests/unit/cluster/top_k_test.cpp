#include "cluster/top_k.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <barrier>
#include <mutex>
#include <thread>

#include "search/shortlist.hpp"
#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {
namespace {

using Keys = std::vector<HitOrder>;
using Lists = std::vector<Keys>;

/// Few different E-values and scores, so that cuts fall within ties and every word of a key gets to decide.
Keys make_keys(RandomSequences& random, std::size_t count) {
  constexpr std::array kEvalues{0.0, 1e-200, 1e-180, 1e-5, 1.0000000000000002e-5, 9.5};
  Keys keys;
  for (std::uint64_t number = 0; number < count; ++number) {
    const double evalue = kEvalues.at(random.below(kEvalues.size()));
    const auto score = static_cast<std::int64_t>(random.between(254, 257));
    keys.emplace_back(evalue, score, random.below(2) << 40 | number);
  }
  return keys;
}

Keys best_by_sorting(Keys keys, std::size_t k) {
  std::ranges::sort(keys);
  while (keys.size() > k) keys.pop_back();
  return keys;
}

/// An all-reduce among threads.
template <class T, class Join>
class AllReduce {
 public:
  explicit AllReduce(std::size_t ranks) : offered_(ranks), met_(std::ssize(offered_)) {}

  void operator()(std::size_t rank, std::span<T> values) {
    offered_[rank].assign(values.begin(), values.end());
    met_.arrive_and_wait();
    std::ranges::fill(values, 0);
    for (const auto& other : offered_) std::ranges::transform(values, other, values.begin(), Join());
    met_.arrive_and_wait();
  }

 private:
  std::vector<std::vector<T>> offered_;
  std::barrier<> met_;
};

/// Runs each rank in a thread, and returns what all of them keep of each list. Counts the first one's
/// `bytes`.
Lists select_together(const std::vector<Lists>& ranks, std::size_t k, std::size_t& bytes) {
  AllReduce<std::uint32_t, std::plus<>> sum(ranks.size());
  AllReduce<std::uint64_t, std::remove_const_t<decltype(std::ranges::max)>> max(ranks.size());
  Lists kept(ranks.front().size());
  std::mutex keeping;
  const auto run = [&](std::size_t rank) {
    const auto through = [&](auto& reduce) {
      return [&](auto values) {
        if (rank == 0) bytes += values.size_bytes();
        reduce(rank, values);
      };
    };
    const auto counts = count_among_best(ranks[rank], k, {through(sum), through(max)});
    const std::scoped_lock lock(keeping);
    for (std::size_t list = 0; list < kept.size(); ++list)
      std::ranges::copy(std::span(ranks[rank][list]).first(counts[list]), std::back_inserter(kept[list]));
  };
  std::vector<std::thread> threads;
  threads.reserve(ranks.size());
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) threads.emplace_back(run, rank);
  for (std::thread& thread : threads) thread.join();
  for (Keys& keys : kept) std::ranges::sort(keys);
  return kept;
}

/// Every other list lies whole on the last rank.
std::vector<Lists> deal(RandomSequences& random, const Lists& lists, std::size_t rank_count) {
  std::vector<Lists> ranks(rank_count, Lists(lists.size()));
  for (std::size_t list = 0; list < lists.size(); ++list) {
    for (const HitOrder& key : best_by_sorting(lists[list], lists[list].size()))
      ranks[list % 2 == 0 ? random.below(rank_count) : rank_count - 1][list].push_back(key);
  }
  return ranks;
}

TEST(HitOrder, OrdersByEvalueThenScoreThenLaterSubject) {
  EXPECT_LT(HitOrder(1e-9, 50, 0), HitOrder(1e-8, 60, 1));
  EXPECT_LT(HitOrder(1e-9, 60, 0), HitOrder(1e-9, 50, 1));
  EXPECT_LT(HitOrder(1e-9, 50, std::uint64_t{1} << 40), HitOrder(1e-9, 50, 1));
}

TEST(HitOrder, TiesEvaluesThatPrintAsZero) {
  EXPECT_LT(HitOrder(9e-181, 60, 0), HitOrder(0, 50, 0));
  EXPECT_LT(HitOrder(9e-181, 50, 0), HitOrder(1e-180, 60, 0));
}

TEST(TopK, RanksKeepWhatAPlainSortKeeps) {
  RandomSequences random(1);
  for (const std::size_t rank_count : {1, 2, 3, 8}) {
    for (const std::size_t k : {1, 5, 500}) {
      Lists lists;
      for (const std::size_t size : {0 * k, k - 1, k, k + 1, k + 1, 4 * k, 4 * k, 2000 + k})
        lists.push_back(make_keys(random, size));
      std::size_t bytes = 0;
      const Lists kept = select_together(deal(random, lists, rank_count), k, bytes);
      for (std::size_t list = 0; list < lists.size(); ++list)
        EXPECT_TRUE(kept[list] == best_by_sorting(lists[list], k))
            << rank_count << " ranks, k " << k << ", list " << list;
    }
  }
}

TEST(TopK, TiesTakeOneRound) {
  std::vector<Lists> ranks(2, Lists(1));
  for (std::uint64_t ordinal = 8; ordinal > 0; --ordinal)
    ranks[ordinal % 2][0].emplace_back(1e-50, 300, ordinal);
  std::size_t bytes = 0;
  EXPECT_EQ(select_together(ranks, 1, bytes).at(0).at(0).ordinal(), 8);
  EXPECT_LT(bytes, 128);
}

TEST(TopK, AShortlistKeepsTheBest) {
  RandomSequences random(2);
  const Keys all = make_keys(random, 1000);
  for (const std::size_t k : {1, 7, 500, 2000}) {
    Shortlist shortlist(1, {.k = k}, {});
    for (const HitOrder& key : all) shortlist.add(0, {key});
    const CandidateLists lists = shortlist.take(Masking::kMasked);
    Keys kept;
    for (const Candidate& candidate : lists.at(0)) kept.push_back(candidate.key);
    EXPECT_TRUE(best_by_sorting(kept, all.size()) == best_by_sorting(all, k)) << k;
  }
}

}  // namespace
}  // namespace shardblast::testing
