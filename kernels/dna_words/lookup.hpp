// Finds the words that are worth extending, for the CPU and the GPU alike. It looks only at the 96 bases
// around a word, knows nothing of records or of a subject's masks, and errs toward keeping a word.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/dna/contract.hpp"

namespace shardblast::kernels {

/// A position in the packed queries and one in the slab.
struct alignas(8) WordHit {
  std::uint32_t query;
  std::uint32_t subject;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE WordHit back(std::uint32_t bases) const {
    return {query - bases, subject - bases};
  }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE WordHit ahead(std::uint32_t bases) const {
    return {query + bases, subject + bases};
  }
  /// Orders by diagonal, and along each.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint64_t key() const {
    return std::uint64_t{subject - query} << 32 | query;
  }
  SHARDBLAST_HOST_DEVICE static WordHit of_key(std::uint64_t key) {
    return {static_cast<std::uint32_t>(key), static_cast<std::uint32_t>((key >> 32) + key)};
  }
};

/// The table lists the query positions of each key. A long word's key is only its first bases. Then only
/// every query_stride-th position need be listed, and every subject_stride-th looked up: the strides have no
/// common factor, so both meet once in their product. A bitmap, finer than the buckets, stands before the
/// buckets.
struct WordTableShape {
  WordTableShape(std::uint32_t length, std::uint64_t pattern, std::uint32_t positions,
                 std::uint64_t subject_bases);

  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t bit_of(std::uint64_t bases) const {
    return static_cast<std::uint32_t>((bases & key_bits) * multiplier >> (64 - bitmap_bits));
  }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t bucket_of(std::uint32_t bit) const {
    return bit >> (bitmap_bits - bucket_bits);
  }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t period() const { return query_stride * subject_stride; }
  [[nodiscard]] std::size_t bitmap_words() const { return std::size_t{1} << (bitmap_bits - 5); }
  [[nodiscard]] std::size_t buckets() const { return std::size_t{1} << bucket_bits; }

  std::uint64_t key_bits = 0;
  std::uint64_t key_span = 0;  ///< the set of bases that must be fit for a word
  std::uint64_t multiplier = 0;
  std::uint32_t query_stride = 1;
  std::uint32_t subject_stride = 1;
  std::uint32_t entries = 0;  ///< at most
  std::uint32_t bitmap_bits = 0;
  std::uint32_t bucket_bits = 0;
};

/// Sets among 32 pairs of bases.
struct Comparison {
  std::uint64_t mismatches;  ///< an ambiguity code of the query is none
  std::uint64_t unfit;       ///< for a word
  std::uint64_t codes;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool has_word(std::uint32_t length, std::uint64_t pattern) const {
    return ((mismatches & pattern) | (unfit & first_bases(length))) == 0;
  }
};

SHARDBLAST_HOST_DEVICE inline QueryWord query_at(const QueryWord* words, std::uint32_t position) {
  const QueryWord first = words[position / kWordBases];
  const QueryWord second = words[position / kWordBases + 1];
  return {slide(first.bases, second.bases, position % kWordBases),
          slide(first.flags, second.flags, position % kWordBases)};
}

SHARDBLAST_HOST_DEVICE inline Comparison compare(const QueryWord* words, PackedBases subject, WordHit from) {
  const QueryWord query = query_at(words, from.query);
  const std::uint64_t different = query.bases ^ subject.at(from.subject);
  const std::uint64_t high = query.flags >> 1;
  return {(((different | different >> 1) & ~query.flags) | (query.flags & high)) & kEveryBase,
          (query.flags | high) & kEveryBase, query.flags & ~high & kEveryBase};
}

/// For one pattern. Pointers are to the memory of whoever runs it.
struct WordLookup {
  const QueryWord* words;
  const std::uint32_t* strand_of_word;
  const QueryStrand* strands;
  std::uint32_t length;  ///< 32 at most
  std::uint64_t pattern;
  std::uint64_t other_pattern;  ///< the same, if there is only one
  bool is_contiguous;
  std::uint32_t two_hit_window;  ///< 63 at most; 0 leaves it to the walk along the diagonal
  std::int32_t reward;
  std::int32_t penalty;
  std::int32_t highest_drop;
  std::int32_t lowest_trigger;
  WordTableShape shape;

  /// Whether the table lists this query position, and under which bit.
  SHARDBLAST_HOST_DEVICE bool has_key(std::uint32_t position, std::uint32_t& bit) const {
    const QueryWord here = query_at(words, position);
    bit = shape.bit_of(here.bases);
    return ((here.flags | here.flags >> 1) & shape.key_span) == 0;
  }

  /// Moves a hit of the table back to the first of a run of words, and tells whether it is worth extending.
  /// The table finds a run once in each period, and only the first of these stands for it.
  SHARDBLAST_HOST_DEVICE bool accept_sampled(PackedBases subject, WordHit& hit) const {
    if (!is_contiguous) return is_promising(subject, hit) && !is_promising(subject, hit.back(1));
    Comparison before = compare(words, subject, hit.back(kWordBases));
    const std::uint32_t run = count_after(before.mismatches | before.unfit);
    if (run >= shape.period()) return false;
    if (run > 0) {
      hit = hit.back(run);
      before = compare(words, subject, hit.back(kWordBases));
    }
    return counts(subject, hit) && may_trigger(subject, hit, before);
  }

  /// Where a record starts or a mask ends: for the words that accept_sampled() takes to go on from before.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool accept_at_start(PackedBases subject, WordHit hit) const {
    return is_promising(subject, hit) &&
           (is_contiguous ? counts(subject, hit.back(1)) : is_promising(subject, hit.back(1)));
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool lies_in(const Region& region, WordHit hit) const {
    const std::uint32_t strand = strand_of_word[hit.query / kWordBases];
    const std::int64_t diagonal = std::int64_t{hit.subject} - (hit.query - strands[strand].begin);
    return hit.subject >= region.subject_begin && hit.subject < region.subject_end &&
           strand / 2 >= region.query_begin && strand / 2 < region.query_end &&
           diagonal >= region.diagonal_begin && diagonal < region.diagonal_end;
  }

 private:
  struct Gain {
    std::int32_t sum = 0;
    std::int32_t best = 0;
    bool alive = true;
  };

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool is_promising(PackedBases subject, WordHit hit) const {
    return counts(subject, hit) && may_trigger(subject, hit, compare(words, subject, hit.back(kWordBases)));
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool counts(PackedBases subject, WordHit hit) const {
    Comparison later = compare(words, subject, hit);
    if (!later.has_word(length, pattern)) return false;
    if (two_hit_window == 0) return true;
    for (std::uint32_t back = kWordBases; back < two_hit_window + kWordBases; back += kWordBases) {
      const Comparison earlier = compare(words, subject, hit.back(back));
      for (std::uint32_t offset = back > two_hit_window ? back - two_hit_window : 0;
           offset < kWordBases && offset + length <= back; ++offset) {
        const Comparison between{slide(earlier.mismatches, later.mismatches, offset),
                                 slide(earlier.unfit, later.unfit, offset), 0};
        if (between.has_word(length, pattern) || between.has_word(length, other_pattern)) return true;
      }
      later = earlier;
    }
    return false;
  }

  /// Goes from mismatch to mismatch over 32 bases.
  template <int Direction>
  SHARDBLAST_HOST_DEVICE void walk(std::uint64_t mismatches, Gain& side) const {
    for (std::uint32_t left = kWordBases; side.alive;) {
      const std::uint32_t run =
          mismatches == 0 ? left : (Direction > 0 ? count_before(mismatches) : count_after(mismatches));
      side.sum += static_cast<std::int32_t>(run) * reward;
      side.best = greater(side.sum, side.best);
      if (mismatches == 0) return;
      side.sum += penalty;
      side.alive = side.best - side.sum <= highest_drop;
      mismatches = Direction > 0 ? mismatches >> 2 * run >> 2 : mismatches << 2 * run << 2;
      left -= run + 1;
    }
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool may_trigger(PackedBases subject, WordHit hit,
                                                        const Comparison& before) const {
    Gain left;
    Gain right;
    walk<-1>(before.mismatches, left);
    for (std::uint32_t ahead = 0; ahead < 2 * kWordBases && right.alive; ahead += kWordBases)
      walk<1>(compare(words, subject, hit.ahead(ahead)).mismatches, right);
    const std::int32_t score = left.best + right.best;
    return left.alive || right.alive ||
           (score >= lowest_trigger &&
            score >= strands[strand_of_word[hit.query / kWordBases]].thresholds.trigger);
  }
};

/// One for each pattern, for queries in host memory; a GPU replaces the pointers.
std::vector<WordLookup> make_lookups(const DnaRules& rules, const PackedQueries& queries,
                                     std::uint64_t subject_bases);

}  // namespace shardblast::kernels
