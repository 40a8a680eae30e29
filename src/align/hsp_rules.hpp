// BLAST+'s rules for which alignments of one pair of sequences survive, and in what order.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "align/alignment.hpp"

namespace shardblast {

/// Score descending; then by subject start, the longer first; then likewise in the query.
inline auto rank_of(const Alignment& a) {
  return std::tuple(-a.score, a.begin.subject, ~a.end.subject, a.begin.query, ~a.end.query);
}

template <class A>
void sort_alignments(std::vector<A>& alignments) {
  const auto rank = [](const Alignment& a) { return rank_of(a); };
  if (!std::ranges::is_sorted(alignments, {}, rank)) std::ranges::stable_sort(alignments, {}, rank);
}

/// Whether both ends of `inner` lie within an alignment that scores at least as much.
inline bool contains(const Alignment& outer, const Alignment& inner) {
  return outer.score >= inner.score && outer.begin.query <= inner.begin.query &&
         inner.end.query <= outer.end.query && outer.begin.subject <= inner.begin.subject &&
         inner.end.subject <= outer.end.subject;
}
template <class Alignments>
bool is_contained(const Alignment& inner, const Alignments& others) {
  return std::ranges::any_of(others, [&](const Alignment& outer) { return contains(outer, inner); });
}

inline bool share_an_end(const Alignment& a, const Alignment& b) {
  return a.begin == b.begin || a.end == b.end;
}

/// Sorts, and drops each alignment that shares an end with a better one or is contained in it.
template <class A>
void drop_redundant(std::vector<A>& alignments) {
  sort_alignments(alignments);
  std::vector<A> kept;
  for (A& alignment : alignments) {
    const auto displaces = [&](const Alignment& better) {
      return share_an_end(better, alignment) || contains(better, alignment);
    };
    if (std::ranges::none_of(kept, displaces)) kept.push_back(std::move(alignment));
  }
  alignments = std::move(kept);
}

/// Whether the two paths align some letter with the same other letter.
bool share_a_pair(const Alignment& first, const Alignment& second);

}  // namespace shardblast
