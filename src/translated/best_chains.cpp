#include "translated/best_chains.hpp"

#include <algorithm>
#include <functional>

namespace shardblast {

BestChains::BestChains(std::span<const ChainLink> links, std::int64_t toll,
                       std::optional<std::uint64_t> reach)
    : links_(links),
      toll_(toll),
      has_reach_(reach.has_value()),
      removed_(links.size()),
      in_reach_(links.size()),
      tails_(links.size()),
      next_(links.size(), kNone) {
  for (std::size_t link = 0; link < links.size(); ++link) {
    if (links[link].score > toll) {
      by_end_.push_back(link);
    } else {
      worthless_.push_back({toll - links[link].score, link});
    }
  }
  std::ranges::sort(worthless_, std::greater{});
  by_begin_ = by_end_;
  std::ranges::sort(by_begin_, std::greater{}, [&](std::size_t link) { return links[link].begin.query; });
  std::ranges::sort(by_end_, std::greater{}, [&](std::size_t link) { return links[link].end.query; });
  if (reach) {
    std::vector<std::size_t> by_subject = by_end_;
    const auto start = [&](std::size_t link) { return links[link].begin.subject; };
    std::ranges::sort(by_subject, {}, start);
    for (const std::size_t link : by_end_) {
      const Point end = links[link].end;
      std::copy_if(std::ranges::upper_bound(by_subject, end.subject, {}, start),
                   std::ranges::upper_bound(by_subject, end.subject + *reach, {}, start),
                   std::back_inserter(in_reach_[link]), [&](std::size_t other) {
                     return links[other].begin.query > end.query &&
                            links[other].begin.query <= end.query + *reach;
                   });
    }
  }
  chain_all();
}

void BestChains::set_next(std::size_t link, Tail tail) {
  next_[link] = tail.first;
  tails_[link] = {tail.loss + toll_ - links_[link].score, link};
}

/// A sweep back along the query, with a Fenwick tree of the best tails over their starts in the subject.
void BestChains::chain_at_any_distance() {
  std::vector<std::uint64_t> starts;
  starts.reserve(by_end_.size());
  for (const std::size_t link : by_end_) starts.push_back(links_[link].begin.subject);
  std::ranges::sort(starts, std::greater{});
  const auto starts_past = [&](std::uint64_t place) {
    return static_cast<std::size_t>(std::ranges::lower_bound(starts, place, std::greater{}) - starts.begin());
  };
  std::vector<Tail> tree(starts.size() + 1);
  auto entering = by_begin_.begin();
  for (const std::size_t link : by_end_) {
    for (; links_[*entering].begin.query > links_[link].end.query; ++entering) {
      for (std::size_t at = starts_past(links_[*entering].begin.subject) + 1; at < tree.size();
           at += at & -at)
        tree[at] = std::min(tree[at], tails_[*entering]);
    }
    Tail best;
    for (std::size_t at = starts_past(links_[link].end.subject); at > 0; at &= at - 1)
      best = std::min(best, tree[at]);
    set_next(link, best);
  }
}

void BestChains::chain_all() {
  for (auto* list : {&by_begin_, &by_end_})
    std::erase_if(*list, [&](std::size_t link) { return removed_[link]; });
  if (has_reach_) {
    for (const std::size_t link : by_end_) {
      Tail best;
      for (const std::size_t other : in_reach_[link])
        best = removed_[other] ? best : std::min(best, tails_[other]);
      set_next(link, best);
    }
  } else {
    chain_at_any_distance();
  }
  heap_.clear();
  for (const std::size_t link : by_end_) heap_.push_back(tails_[link]);
  std::ranges::make_heap(heap_, std::greater{});
}

/// Chains only lose by a removal, so the best one stands for as long as it is whole.
std::vector<std::size_t> BestChains::best() {
  while (!heap_.empty()) {
    if (removed_[heap_.front().first]) {
      std::ranges::pop_heap(heap_, std::greater{});
      heap_.pop_back();
      continue;
    }
    std::vector<std::size_t> chain;
    for (std::size_t link = heap_.front().first; link != kNone; link = next_[link]) chain.push_back(link);
    if (std::ranges::none_of(chain, [&](std::size_t link) { return removed_[link]; })) return chain;
    chain_all();
  }
  while (removed_[worthless_.back().first]) worthless_.pop_back();
  return {worthless_.back().first};
}

}  // namespace shardblast
