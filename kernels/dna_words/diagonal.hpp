// From the words that the look-up found on one diagonal to its seeds, for the CPU and the GPU alike.
#pragma once

#include <cstdint>

#include "kernels/dna_words/lookup.hpp"

namespace shardblast::kernels {

/// The part of a diagonal that lies in one strand and one record. Positions are those of the packed queries.
class Diagonal {
 public:
  SHARDBLAST_HOST_DEVICE Diagonal(const DnaRules& rules, const DnaSequences& sequences,
                                  const WordLookup& lookup, WordHit hit)
      : rules_(rules),
        sequences_(sequences),
        words_(lookup.words),
        shift_(hit.subject - hit.query),
        strand_(lookup.strand_of_word[hit.query / kWordBases]),
        record_(first_not(sequences.records + 1,
                          [&](std::uint32_t at) { return sequences.bounds[at] <= hit.subject; }) -
                1) {
    if (record_ >= sequences.records || sequences.is_searched[record_] == 0) return;
    const QueryStrand& strand = sequences.strands[strand_];
    begin_ = hit.query - lesser(hit.query - strand.begin, hit.subject - sequences.bounds[record_]);
    end_ = hit.query + lesser(strand.end - hit.query, sequences.bounds[record_ + 1] - hit.subject);
  }

  /// Nothing, in a record that is not searched.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool holds(WordHit hit) const {
    return hit.subject - hit.query == shift_ && hit.query >= begin_ && hit.query < end_;
  }

  /// `keys` are sorted, and start with this diagonal's first. Calls `emit(seed)`.
  template <class Emit>
  SHARDBLAST_HOST_DEVICE void find_seeds(const std::uint64_t* keys, std::uint64_t count,
                                         const Emit& emit) const {
    std::uint32_t next = begin_;
    for (std::uint64_t at = 0; at < count && holds(WordHit::of_key(keys[at])); ++at) {
      const std::uint32_t position = WordHit::of_key(keys[at]).query;
      if (position < next) continue;
      if (rules_.word.is_contiguous() && rules_.word.two_hit_window == 0) {
        // The other words of a run would give the same extension.
        next = position + 1;
        if (has_word(position)) try_seed(position, next, emit);
      } else {
        next = follow_words(position, next, emit);
      }
    }
  }

 private:
  [[nodiscard]] SHARDBLAST_HOST_DEVICE Comparison compare_at(std::uint32_t position) const {
    return compare(words_, sequences_.subjects.packed, {position, position + shift_});
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool has_word(std::uint32_t position) const {
    const WordRule& word = rules_.word;
    if (word.length > end_ - position) return false;
    if (word.is_contiguous()) {
      for (std::uint32_t done = 0; done < word.length; done += kWordBases) {
        if (!compare_at(position + done).has_word(word.length - done, first_bases(word.length - done)))
          return false;
      }
    } else if (const Comparison here = compare_at(position);
               !here.has_word(word.length, word.patterns[0]) &&
               (word.patterns[1] == 0 || !here.has_word(word.length, word.patterns[1]))) {
      return false;
    }
    const CodeRuns masks = sequences_.subject_masks;
    const std::uint32_t mask = masks.after(position + shift_);
    return mask == masks.count || masks.runs[mask].begin >= position + shift_ + word.length;
  }

  /// Takes every word of the chain around `position` in which each may bear on the next. Returns where it
  /// ends.
  template <class Emit>
  SHARDBLAST_HOST_DEVICE std::uint32_t follow_words(std::uint32_t position, std::uint32_t earliest,
                                                    const Emit& emit) const {
    const std::uint32_t window = rules_.word.two_hit_window;
    const std::uint32_t reach = greater(window, rules_.word.length);
    std::uint32_t last = position;
    for (std::uint32_t at = position; at > earliest && last - at < reach; --at) {
      if (has_word(at - 1)) last = at - 1;
    }
    std::uint32_t taken = 0;  // no query starts there
    std::uint32_t at = last;
    while (at < end_ && at <= greater(position, last + reach)) {
      const std::uint32_t word = at++;
      if (!has_word(word)) continue;
      last = word;
      if (window > 0 && taken != 0 && word < taken + rules_.word.length) continue;
      const bool is_extended = window == 0 || (taken != 0 && word - taken <= window);
      taken = is_extended && try_seed(word, at, emit) ? 0 : word;
    }
    return at;
  }

  /// Moves `next` past a seed.
  template <class Emit>
  SHARDBLAST_HOST_DEVICE bool try_seed(std::uint32_t word, std::uint32_t& next, const Emit& emit) const {
    const QueryStrand& strand = sequences_.strands[strand_];
    std::int32_t score = 0;
    const std::uint32_t before = extend<true>(word, word - begin_, strand.thresholds.gapless_drop, score);
    const std::uint32_t after = extend<false>(word, end_ - word, strand.thresholds.gapless_drop, score);
    if (score < strand.thresholds.trigger) return false;
    emit(Segment{.subject = word - before + shift_ - sequences_.bounds[record_],
                 .query = word - before - strand.begin,
                 .subject_length = before + after,
                 .query_length = before + after,
                 .score = score,
                 .query_anchor = static_cast<std::int32_t>(before),
                 .subject_anchor = static_cast<std::int32_t>(before),
                 .strand = strand_,
                 .record = record_});
    next = greater(next, word + after);
    return true;
  }

  /// Adds a side's best score to `best`, and returns its length.
  template <bool Backward>
  // NOLINTNEXTLINE(readability-function-cognitive-complexity): one loop, whose state stays in registers
  SHARDBLAST_HOST_DEVICE std::uint32_t extend(std::uint32_t edge, std::uint32_t most, std::int32_t x_drop,
                                              std::int32_t& best) const {
    std::uint32_t length = 0;
    std::int32_t sum = best;
    const auto add = [&](std::int32_t score, std::uint32_t done) {
      sum += score;
      if (sum > best) {
        best = sum;
        length = done;
      }
    };
    for (std::uint32_t first = 0; first < most; first += kWordBases) {
      const Comparison here = compare_at(Backward ? edge - first - kWordBases : edge + first);
      const std::uint32_t count = lesser(most - first, kWordBases);
      std::uint64_t stops = here.mismatches | here.codes;
      for (std::uint32_t done = 0;; ++done) {
        const std::uint32_t stop = lesser(Backward ? count_after(stops) : count_before(stops), count);
        add(static_cast<std::int32_t>(stop - done) * rules_.reward, first + stop);
        if (stop == count) break;
        done = stop;
        const std::uint64_t bit = std::uint64_t{1} << 2 * (Backward ? kWordBases - 1 - stop : stop);
        stops ^= bit;
        const std::uint32_t position = Backward ? edge - 1 - first - stop : edge + first + stop;
        add((here.codes & bit) == 0 ? rules_.penalty
                                    : rules_.scores[sequences_.queries.letter(position)]
                                                   [sequences_.subjects.packed.base(position + shift_)],
            first + stop + 1);
        if (sum < best - x_drop || (!Backward && sum < 0 && length > 0)) return length;
      }
    }
    return length;
  }

  const DnaRules& rules_;
  const DnaSequences& sequences_;
  const QueryWord* words_;
  std::uint32_t shift_;  ///< to the slab's positions, modulo 2^32
  std::uint32_t strand_;
  std::uint32_t record_;
  std::uint32_t begin_ = 0;
  std::uint32_t end_ = 0;
};

/// Finds the seeds of the diagonal that starts at keys[at], if one does.
template <class Emit>
SHARDBLAST_HOST_DEVICE void find_seeds_from(const DnaRules& rules, const DnaSequences& sequences,
                                            const WordLookup& lookup, const std::uint64_t* keys,
                                            std::uint64_t count, std::uint64_t at, const Emit& emit) {
  const Diagonal diagonal(rules, sequences, lookup, WordHit::of_key(keys[at]));
  if (at == 0 || !diagonal.holds(WordHit::of_key(keys[at - 1])))
    diagonal.find_seeds(keys + at, count - at, emit);
}

}  // namespace shardblast::kernels
