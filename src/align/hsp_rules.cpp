#include "align/hsp_rules.hpp"

#include <algorithm>
#include <tuple>

namespace shardblast {

void sort_alignments(std::vector<Alignment>& alignments) {
  std::ranges::stable_sort(alignments, {}, [](const Alignment& a) {
    return std::tuple(-a.score, a.begin.subject, ~a.end.subject, a.begin.query, ~a.end.query);
  });
}

bool is_contained(const Alignment& inner, std::span<const Alignment> others) {
  return std::ranges::any_of(others, [&](const Alignment& outer) {
    return outer.score >= inner.score && outer.begin.query <= inner.begin.query &&
           inner.end.query <= outer.end.query && outer.begin.subject <= inner.begin.subject &&
           inner.end.subject <= outer.end.subject;
  });
}

void drop_redundant(std::vector<Alignment>& alignments) {
  sort_alignments(alignments);
  std::vector<Alignment> kept;
  for (Alignment& alignment : alignments) {
    const auto shares_an_end = [&](const Alignment& better) {
      return better.begin == alignment.begin || better.end == alignment.end;
    };
    if (std::ranges::none_of(kept, shares_an_end) && !is_contained(alignment, kept)) {
      kept.push_back(std::move(alignment));
    }
  }
  alignments = std::move(kept);
}

bool share_a_pair(const Alignment& first, const Alignment& second) {
  if (first.end.query <= second.begin.query || second.end.query <= first.begin.query ||
      first.end.subject <= second.begin.subject || second.end.subject <= first.begin.subject) {
    return false;
  }
  bool shared = false;
  walk(first, [&](Point a, const kernels::Run& run_a) {
    if (shared || run_a.step != kernels::Step::kPair) return;
    walk(second, [&](Point b, const kernels::Run& run_b) {
      shared = shared || (run_b.step == kernels::Step::kPair && a.diagonal() == b.diagonal() &&
                          a.query < b.query + run_b.length && b.query < a.query + run_a.length);
    });
  });
  return shared;
}

}  // namespace shardblast
