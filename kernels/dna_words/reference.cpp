// Walks every diagonal of every strand and record, a letter at a time.
#include <algorithm>

#include "kernels/dna_words/contract.hpp"

namespace shardblast::kernels::reference {
namespace {

struct Diagonal {
  const DnaRules& rules;
  const DnaSequences& sequences;
  const QueryWord* words;
  Segment start;  ///< its first pair, and its length

  [[nodiscard]] std::uint32_t in_queries(std::int64_t at) const {
    return sequences.strands[start.strand].begin + start.query + at;
  }
  [[nodiscard]] std::uint32_t in_slab(std::int64_t at) const {
    return sequences.bounds[start.record] + start.subject + at;
  }
  [[nodiscard]] Letter query(std::int64_t at) const { return sequences.queries.letter(in_queries(at)); }
  [[nodiscard]] Letter subject(std::int64_t at) const { return sequences.subjects.packed.base(in_slab(at)); }

  [[nodiscard]] bool has_word(std::int64_t first) const {
    const std::uint32_t length = rules.word.length;
    if (first + length > start.query_length) return false;
    const auto fits = [&](std::uint64_t pattern) {
      for (std::uint32_t at = 0; at < length; ++at) {
        const bool must_match = rules.word.is_contiguous() || (pattern >> 2 * at & 1) != 0;
        if (must_match && query(first + at) != subject(first + at)) return false;
        const std::uint32_t position = in_queries(first + at);
        if ((words[position / kWordBases].flags >> 2 * (position % kWordBases) & 3) != 0) return false;
      }
      return true;
    };
    const std::span masks(sequences.subject_masks.runs, sequences.subject_masks.count);
    return (fits(rules.word.patterns[0]) || (rules.word.patterns[1] != 0 && fits(rules.word.patterns[1]))) &&
           std::ranges::none_of(masks, [&](const CodeRun& mask) {
             return mask.end > in_slab(first) && mask.begin < in_slab(first) + length;
           });
  }

  [[nodiscard]] Segment extend(std::int64_t word) const {
    const std::int32_t x_drop = sequences.strands[start.strand].thresholds.gapless_drop;
    std::int64_t begin = word;
    std::int64_t end = word;
    std::int32_t best = 0;
    std::int32_t sum = 0;
    for (std::int64_t at = word - 1; at >= 0 && sum >= best - x_drop; --at) {
      sum += rules.scores[query(at)][subject(at)];
      if (sum > best) best = sum, begin = at;
    }
    sum = best;
    for (std::int64_t at = word; at < start.query_length && sum >= best - x_drop && (sum >= 0 || end == word);
         ++at) {
      sum += rules.scores[query(at)][subject(at)];
      if (sum > best) best = sum, end = at + 1;
    }
    Segment seed = start;
    seed.query += begin;
    seed.subject += begin;
    seed.query_length = seed.subject_length = end - begin;
    seed.score = best;
    seed.query_anchor = seed.subject_anchor = static_cast<std::int32_t>(word - begin);
    return seed;
  }

  void add_seeds(std::vector<Segment>& seeds) const {
    const WordRule& word = rules.word;
    std::int64_t next = 0;
    std::optional<std::int64_t> taken;
    for (std::int64_t at = 0; at < start.query_length; ++at) {
      if (at < next || !has_word(at)) continue;
      const bool is_extended = word.two_hit_window == 0 || (taken && at - *taken <= word.two_hit_window);
      taken = at;
      if (word.two_hit_window > 0) next = at + word.length;
      if (!is_extended) continue;
      const Segment seed = extend(at);
      if (seed.score < sequences.strands[start.strand].thresholds.trigger) continue;
      seeds.push_back(seed);
      next = seed.query_end() - start.query;
      taken.reset();
    }
  }
};

class Finder final : public SeedFinder {
 public:
  Finder(const DnaRules& rules, const PackedQueries& queries) : rules_(rules), queries_(queries) {}

  [[nodiscard]] std::optional<FoundSeeds> find(const DnaSequences& sequences, const Region& region,
                                               std::uint64_t /*most_words*/) const override {
    FoundSeeds found;
    for (std::uint32_t record = 0; record < sequences.records; ++record) {
      const std::int64_t origin = sequences.bounds[record];
      const std::int64_t columns = sequences.bounds[record + 1] - origin;
      if (sequences.is_searched[record] == 0 || origin + columns <= region.subject_begin ||
          origin >= region.subject_end)
        continue;
      for (std::uint32_t strand = 2 * region.query_begin; strand < 2 * region.query_end; ++strand) {
        const std::int64_t rows = sequences.strands[strand].end - sequences.strands[strand].begin;
        for (std::int64_t diagonal = 1 - rows; diagonal < columns; ++diagonal) {
          if (origin + diagonal < region.diagonal_begin || origin + diagonal >= region.diagonal_end) continue;
          const std::int64_t row = std::max<std::int64_t>(-diagonal, 0);
          const Segment start{
              .subject = static_cast<std::uint64_t>(row + diagonal),
              .query = static_cast<std::uint32_t>(row),
              .query_length = static_cast<std::uint32_t>(std::min(rows, columns - diagonal) - row),
              .strand = strand,
              .record = record};
          Diagonal{rules_, sequences, queries_.words.data(), start}.add_seeds(found.seeds);
        }
      }
    }
    return found;
  }

 private:
  const DnaRules& rules_;
  const PackedQueries& queries_;
};

}  // namespace

std::unique_ptr<SeedFinder> make_seed_finder(const DnaRules& rules, const PackedQueries& queries) {
  return std::make_unique<Finder>(rules, queries);
}

}  // namespace shardblast::kernels::reference
