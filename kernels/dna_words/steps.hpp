// The tests of seed_scan.hpp on packed words, for the CPU and the GPU alike.
#pragma once

#include <cstdint>

#include "kernels/dna_words/packed_queries.hpp"

#ifdef __CUDA_ARCH__
#define SHARDBLAST_UNROLL _Pragma("unroll")
#else
#define SHARDBLAST_UNROLL
#endif

namespace shardblast::kernels {

/// A position in the packed queries and one in the slab.
struct alignas(8) WordHit {
  std::uint32_t query;
  std::uint32_t subject;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE WordHit back(std::uint32_t bases) const {
    return {query - bases, subject - bases};
  }
};

/// Pointers are to the memory of whoever runs the tests.
struct SeedTests {
  const QueryWord* words;
  const std::uint32_t* query_of_word;
  const QueryPlace* places;
  WordRule word;
  SeedScoring scoring;
  WordTableShape shape;
  std::int32_t lowest_trigger;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE QueryWord query_at(std::uint32_t position) const {
    const QueryWord first = words[position / kWordBases];
    const QueryWord second = words[position / kWordBases + 1];
    return {slide(first.bases, second.bases, position % kWordBases),
            slide(first.flags, second.flags, position % kWordBases)};
  }

  /// Whether the table lists this query position, and under which bit.
  SHARDBLAST_HOST_DEVICE bool has_key(std::uint32_t position, std::uint32_t& bit) const {
    const QueryWord here = query_at(position);
    bit = shape.bit_of(here.bases);
    return (here.flags >> 1 & shape.key_span) == 0;
  }

  /// Moves a hit of the table back to its seed, and tells whether there is one that passes without gaps. The
  /// table finds a plain word's run at every stride, and only the first of these stands for it.
  SHARDBLAST_HOST_DEVICE bool accept_sampled(PackedBases subject, WordHit& hit) const {
    Stretch before = compare(subject, hit.back(kWordBases));
    if (!word.is_plain()) {
      return counts(subject, hit) && !counts(subject, hit.back(1)) && passes_gapless(subject, hit, before);
    }
    const std::uint32_t run = count_after(before.mismatches | before.unseeded);
    if (run >= shape.stride) return false;
    if (run > 0) {
      hit = hit.back(run);
      before = compare(subject, hit.back(kWordBases));
    }
    return matches(compare(subject, hit)) && passes_gapless(subject, hit, before);
  }

  /// The same at a record's start, for the seeds that accept_sampled() takes to go on from the record before.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool accept_at_record_start(PackedBases subject, WordHit hit) const {
    return counts(subject, hit) && counts(subject, hit.back(1)) &&
           passes_gapless(subject, hit, compare(subject, hit.back(kWordBases)));
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool passes_gapped(PackedBases subject, WordHit hit) const {
    const QueryPlace place = places[query_of_word[hit.query / kWordBases]];
    std::int32_t wanted = place.target;
    wanted -= extend_in_band<1>(subject, hit, place.end - hit.query, wanted);
    wanted -= extend_in_band<-1>(subject, hit.back(1), hit.query - place.begin, wanted);
    return wanted <= 0;
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE Seed seed_of(WordHit hit) const {
    const std::uint32_t query = query_of_word[hit.query / kWordBases];
    return {query, hit.query - places[query].begin, hit.subject};
  }

 private:
  /// Sets among 32 pairs of bases.
  struct Stretch {
    std::uint64_t mismatches;
    std::uint64_t unseeded;
  };

  struct Side {
    std::int32_t sum = 0;
    std::int32_t best = 0;
    bool alive = true;
  };

  [[nodiscard]] SHARDBLAST_HOST_DEVICE Stretch compare(PackedBases subject, WordHit from) const {
    const QueryWord query = query_at(from.query);
    const std::uint64_t different = query.bases ^ subject.at(from.subject);
    return {(different | different >> 1 | query.flags) & kEveryBase, query.flags >> 1 & kEveryBase};
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool matches(Stretch stretch) const {
    return ((stretch.mismatches & word.pattern) | (stretch.unseeded & first_bases(word.length))) == 0;
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool counts(PackedBases subject, WordHit hit) const {
    Stretch later = compare(subject, hit);
    if (!matches(later)) return false;
    if (word.two_hit_window == 0) return true;
    for (std::uint32_t back = kWordBases; back < word.two_hit_window + kWordBases; back += kWordBases) {
      const Stretch earlier = compare(subject, hit.back(back));
      const std::uint32_t first = back > word.two_hit_window ? back - word.two_hit_window : 0;
      for (std::uint32_t offset = first; offset < kWordBases && offset + word.length <= back; ++offset) {
        if (matches({slide(earlier.mismatches, later.mismatches, offset),
                     slide(earlier.unseeded, later.unseeded, offset)}))
          return true;
      }
      later = earlier;
    }
    return false;
  }

  /// Goes from mismatch to mismatch over 32 bases.
  template <int Direction>
  SHARDBLAST_HOST_DEVICE void walk(std::uint64_t mismatches, Side& side) const {
    for (std::uint32_t left = kWordBases; side.alive;) {
      const std::uint32_t run =
          mismatches == 0 ? left : (Direction > 0 ? count_before(mismatches) : count_after(mismatches));
      side.sum += static_cast<std::int32_t>(run) * scoring.reward;
      side.best = side.sum > side.best ? side.sum : side.best;
      if (mismatches == 0) return;
      side.sum += scoring.penalty;
      side.alive = side.best - side.sum <= scoring.gapless_drop;
      mismatches = Direction > 0 ? mismatches >> 2 * run >> 2 : mismatches << 2 * run << 2;
      left -= run + 1;
    }
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool passes_gapless(PackedBases subject, WordHit hit,
                                                           Stretch before) const {
    Side left;
    Side right;
    walk<-1>(before.mismatches, left);
    for (std::uint32_t ahead = 0; ahead < kRightReach && right.alive; ahead += kWordBases) {
      walk<1>(compare(subject, {hit.query + ahead, hit.subject + ahead}).mismatches, right);
    }
    const std::int32_t score = left.best + right.best;
    return left.alive || right.alive ||
           (score >= lowest_trigger && score >= places[query_of_word[hit.query / kWordBases]].trigger);
  }

  static SHARDBLAST_HOST_DEVICE std::int32_t larger(std::int32_t a, std::int32_t b) { return a > b ? a : b; }

  /// One side's best score, or any score that is `enough`. `first` is the first pair on that side.
  template <int Direction>
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::int32_t extend_in_band(PackedBases subject, WordHit first,
                                                                   std::uint32_t rows,
                                                                   std::int32_t enough) const {
    constexpr int kWidth = 2 * kBandRadius + 1;
    constexpr std::int32_t kNever = -(1 << 28);
    const GapCosts gaps = scoring.gaps;
    std::int32_t h[kWidth + 1];
    std::int32_t e[kWidth + 1];
    SHARDBLAST_UNROLL
    for (int d = 0; d <= kWidth; ++d) {
      h[d] = d <= kBandRadius || d == kWidth ? kNever : -gaps.open - (d - kBandRadius) * gaps.extend;
      e[d] = kNever;
    }
    h[kBandRadius] = 0;
    std::int32_t best = 0;
    for (std::uint32_t row = 0; row < rows && row < kGappedReach && best < enough; ++row) {
      const std::uint32_t step = Direction > 0 ? row : 0 - row;
      const std::uint32_t position = first.query + step;
      const QueryWord& query = words[position / kWordBases];
      const std::uint32_t shift = 2 * (position % kWordBases);
      const std::uint64_t different =
          subject.at(first.subject + step - kBandRadius) ^ (query.bases >> shift & 3) * kEveryBase;
      const std::uint64_t same = (query.flags >> shift & 1) != 0 ? 0 : ~(different | different >> 1);
      std::int32_t f = kNever;
      std::int32_t top = kNever;
      SHARDBLAST_UNROLL
      for (int d = 0; d < kWidth; ++d) {
        const bool is_match = (same >> 2 * (Direction > 0 ? d : kWidth - 1 - d) & 1) != 0;
        e[d] = larger(h[d + 1] - gaps.first(), e[d + 1] - gaps.extend);
        const std::int32_t direct = larger(h[d] + (is_match ? scoring.reward : scoring.penalty), e[d]);
        h[d] = larger(direct, f);
        f = larger(direct - gaps.first(), f - gaps.extend);
        top = larger(top, direct);
      }
      if (top < best - scoring.gapped_drop) break;
      best = larger(best, top);
    }
    return best;
  }
};

/// For queries in host memory; a GPU replaces the pointers.
inline SeedTests make_seed_tests(const SeedScan& scan, const PackedQueries& queries) {
  std::int32_t lowest_trigger = INT32_MAX;
  for (const SeedQuery& query : scan.queries)
    lowest_trigger = query.trigger < lowest_trigger ? query.trigger : lowest_trigger;
  return {queries.words.data(),  queries.query_of_word.data(),
          queries.places.data(), scan.word,
          scan.scoring,          WordTableShape(scan.word, queries.positions()),
          lowest_trigger};
}

}  // namespace shardblast::kernels
