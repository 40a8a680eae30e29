// Tries every query position against every subject position, a base at a time.
#include "kernels/dna_words/reference.hpp"

#include <algorithm>
#include <vector>

namespace shardblast::kernels::reference {
namespace {

/// A query against the slab, with offsets counted from one pair of positions.
struct Diagonal {
  const SeedScan& scan;
  Letters query;
  Letters slab;
  std::ptrdiff_t query_position;
  std::ptrdiff_t subject_position;

  [[nodiscard]] Letter query_at(std::ptrdiff_t offset) const {
    const std::ptrdiff_t at = query_position + offset;
    return at >= 0 && at < std::ssize(query) ? query[at] : kNoBase;
  }

  [[nodiscard]] bool same(std::ptrdiff_t query_offset, std::ptrdiff_t subject_offset) const {
    const std::ptrdiff_t at = subject_position + subject_offset;
    return query_at(query_offset) != kNoBase &&
           (query_at(query_offset) & 3) == (slab[at / 4] >> at % 4 * 2 & 3);
  }

  [[nodiscard]] int score(std::ptrdiff_t query_offset, std::ptrdiff_t subject_offset) const {
    return same(query_offset, subject_offset) ? scan.scoring.reward : scan.scoring.penalty;
  }

  [[nodiscard]] bool word_matches(std::ptrdiff_t start) const {
    for (std::ptrdiff_t at = 0; at < scan.word.length; ++at) {
      if ((query_at(start + at) & kUnseeded) != 0) return false;
      if ((scan.word.pattern >> 2 * at & 1) != 0 && !same(start + at, start + at)) return false;
    }
    return true;
  }

  [[nodiscard]] bool word_counts(std::ptrdiff_t start) const {
    if (!word_matches(start)) return false;
    for (std::ptrdiff_t back = scan.word.length; back <= scan.word.two_hit_window; ++back) {
      if (word_matches(start - back)) return true;
    }
    return scan.word.two_hit_window == 0;
  }

  /// The offset of a side's n-th base, from 1.
  static std::ptrdiff_t nth(int direction, std::ptrdiff_t n) { return direction > 0 ? n - 1 : -n; }

  [[nodiscard]] bool passes_gapless(int trigger) const {
    int total = 0;
    for (const int direction : {-1, 1}) {
      int sum = 0;
      int best = 0;
      for (std::ptrdiff_t n = 1; best - sum <= scan.scoring.gapless_drop; ++n) {
        if (n > (direction < 0 ? kLeftReach : kRightReach)) return true;
        sum += score(nth(direction, n), nth(direction, n));
        best = std::max(best, sum);
      }
      total += best;
    }
    return total >= trigger;
  }

  [[nodiscard]] int gapped_side(int direction) const {
    constexpr int kNever = -(1 << 28);
    const GapCosts gaps = scan.scoring.gaps;
    const auto rows = std::min<std::ptrdiff_t>(
        kGappedReach, direction > 0 ? std::ssize(query) - query_position : query_position);
    std::vector<int> h(kGappedReach + kBandRadius + 1, kNever);
    std::vector<int> e = h;
    for (int j = 0; j <= kBandRadius; ++j) h[j] = j == 0 ? 0 : -gaps.open - j * gaps.extend;
    int best = 0;
    for (std::ptrdiff_t i = 1; i <= rows; ++i) {
      std::vector<int> next(h.size(), kNever);
      int f = kNever;
      for (std::ptrdiff_t j = std::max<std::ptrdiff_t>(0, i - kBandRadius); j <= i + kBandRadius; ++j) {
        e[j] = std::max(h[j] - gaps.first(), e[j] - gaps.extend);
        next[j] =
            std::max({j > 0 ? h[j - 1] + score(nth(direction, i), nth(direction, j)) : kNever, e[j], f});
        f = std::max(next[j] - gaps.first(), f - gaps.extend);
      }
      h = next;
      if (std::ranges::max(h) < best - scan.scoring.gapped_drop) break;
      best = std::max(best, std::ranges::max(h));
    }
    return best;
  }
};

}  // namespace

ScanCounts find_seeds(const SeedScan& scan, const HostSlab& slab, const SeedSink& sink) {
  ScanCounts counts;
  const auto end = static_cast<std::uint32_t>(4 * slab.bytes().size()) - kHaloBases;
  std::vector<Seed> seeds;
  for (std::uint32_t position = kHaloBases; position < end; ++position) {
    const bool starts_record = std::ranges::binary_search(slab.bounds(), position);
    for (std::uint32_t number = 0; number < scan.queries.size(); ++number) {
      const SeedQuery& query = scan.queries[number];
      for (std::uint32_t at = 0; at < query.bases.size(); ++at) {
        const Diagonal diagonal{scan, query.bases, slab.bytes(), at, position};
        if (!diagonal.word_counts(0) || (!starts_record && diagonal.word_counts(-1))) continue;
        if (!diagonal.passes_gapless(query.trigger)) continue;
        ++counts.survivors;
        if (diagonal.gapped_side(-1) + diagonal.gapped_side(1) >= query.target)
          seeds.push_back({number, at, position});
      }
    }
  }
  sink(seeds, end);
  return counts;
}

}  // namespace shardblast::kernels::reference
