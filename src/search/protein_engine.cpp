// blastp: filter and score every subject, keep the best of all ranks, and align those.
#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>

#include "align/hit_filters.hpp"
#include "database/letters.hpp"
#include "kernels/stopwatch.hpp"
#include "search/best_keys.hpp"
#include "search/deal.hpp"
#include "search/engine.hpp"
#include "search/protein_setup.hpp"
#include "search/results_merge.hpp"
#include "sequence/alphabet.hpp"
#include "sequence/seg.hpp"

namespace shardblast {
namespace {

struct MaskedQuery {
  std::vector<Letter> real;
  std::vector<Letter> masked;
};

MaskedQuery mask_query(const Query& query, const SearchOptions& options) {
  MaskedQuery result{query.letters, query.letters};
  for (std::size_t at = 0; at < query.letters.size(); ++at) {
    result.real[at] &= ~kLowerCase;
    if (result.real[at] != query.letters[at]) result.masked[at] = residue('X');
  }
  if (options.seg) mask(result.masked, find_seg_regions(result.real, *options.seg), residue('X'));
  return result;
}

/// A batch between its scan and its alignment. A candidate is just its key, which holds its score and
/// ordinal.
struct ScannedBatch {
  std::vector<MaskedQuery> queries;
  std::vector<std::vector<RankKey>> candidates;
};

void deal_candidates(std::vector<std::vector<RankKey>>& lists, World& world) {
  struct Candidate {
    std::uint64_t number = 0;
    RankKey key{0, 0, 0};

    [[nodiscard]] std::uint64_t query() const { return number; }
    [[nodiscard]] std::uint64_t ordinal() const { return key.ordinal(); }
  };
  std::vector<Candidate> all;
  for (std::size_t number = 0; number < lists.size(); ++number) {
    for (const RankKey& key : std::exchange(lists[number], {})) all.push_back({number, key});
  }
  for (const Candidate& candidate : deal_pairs(world, std::move(all), lists.size()))
    lists[candidate.number].push_back(candidate.key);
}

class ProteinEngine final : public Engine {
 public:
  ProteinEngine(const SearchOptions& options, const Database& database)
      : options_(options),
        database_(database),
        scoring_(make_protein_scoring(options, database.selection().letters())),
        level_(options, database.selection().letters(), scoring_.matrix.lambda),
        masks_softly_(options.soft_masking.value_or(false) && (options.seg || options.lcase_masking)) {}

  [[nodiscard]] BatchLimits batch_limits(const Workplace& workplace) const override {
    // A quarter of a second of a GPU, or two of the cores; and enough panels that little of them is empty.
    const double cells = workplace.on_gpu ? 1.2e13 : 3e11 * workplace.threads;
    const auto letters = static_cast<std::uint64_t>(
        std::clamp(cells / static_cast<double>(workplace.shard_letters + 1), 0x1p13, 0x1p18));
    return {.least_letters = letters,
            .most_letters =
                workplace.on_gpu ? std::clamp<std::uint64_t>(4 * letters, 1 << 16, 1 << 18) : letters};
  }

  [[nodiscard]] std::size_t hits_per_query() const override { return candidates_per_query(); }

  std::function<BatchHits()> scan(const std::shared_ptr<const QueryBatch>& batch,
                                  const Rank& rank) const override {
    auto scanned = std::make_shared<ScannedBatch>();
    scanned->queries.resize(batch->size());
    scanned->candidates.resize(batch->size());
    std::vector<kernels::ScanQuery> queries;
    std::vector<std::size_t> numbers;
    for (std::size_t number = 0; number < batch->size(); ++number) {
      scanned->queries[number] = mask_query((*batch)[number], options_);
      const Letters letters = scanned->queries[number].masked;
      if (letters.size() < scoring_.seeds.word_size) continue;  // BLAST+ finds nothing without a word
      queries.push_back({letters, level_.query_term(letters.size()),
                         scoring_.statistics.lowest_score(candidate_evalue(), letters.size())});
      numbers.push_back(number);
    }

    rank.for_each_slab([&](const LoadedSlab& slab) {
      const std::size_t at_once = std::max<std::uint64_t>(1, rank.memory.most_pairs / slab.size());
      for (std::size_t first = 0; first < queries.size(); first += at_once) {
        const auto part = std::span(queries).subspan(first, std::min(at_once, queries.size() - first));
        scan_slab(part, slab, rank, [&](std::size_t query, const RankKey& key) {
          add_candidate(scanned->candidates[numbers[first + query]], key, candidates_per_query());
        });
      }
    });

    const Stopwatch watch;
    rank.merger.keep_best(scanned->candidates, candidates_per_query(), std::identity{});
    deal_candidates(scanned->candidates, rank.world);
    rank.record.seconds.first_merge += watch.seconds();
    for (const auto& keys : scanned->candidates) rank.record.survivors.first_merge += keys.size();
    return [this, scanned] { return align(*scanned); };
  }

 private:
  [[nodiscard]] std::size_t candidates_per_query() const {
    const std::size_t k = options_.max_target_seqs;
    const bool is_final = !scoring_.adjuster && !masks_softly_ && options_.culling_limit == 0;
    return is_final ? k : wide_cut(k);
  }

  /// Softly masked letters count in the alignment but not in the scan, whose score then says little.
  [[nodiscard]] double candidate_evalue() const {
    return masks_softly_ ? std::max(1000.0, scoring_.first_pass_evalue) : scoring_.first_pass_evalue;
  }

  template <class Keep>
  void scan_slab(std::span<const kernels::ScanQuery> queries, const LoadedSlab& slab, const Rank& rank,
                 const Keep& keep) const {
    RankRecord& record = rank.record;
    const auto take = [&](std::span<const kernels::ScoredPair> pairs) {
      for (const auto& [query, subject, score] : pairs) {
        const double evalue =
            scoring_.statistics.evalue(score, queries[query].letters.size(), slab.length(subject));
        if (evalue > candidate_evalue() || !database_.selection().contains(slab.ordinal(subject))) continue;
        ++record.survivors.score;
        keep(query, RankKey(evalue, score, slab.ordinal(subject)));
      }
    };
    const kernels::ScanCounts counts = rank.backend.scan_proteins(
        {queries, &scoring_.matrix.scores, scoring_.statistics.gaps(), level_.slope()}, *slab.content, take);
    record.seconds.filter += counts.filter_seconds;
    record.seconds.score += counts.score_seconds;
    record.survivors.pairs += queries.size() * slab.size();
    record.survivors.filter += counts.survivors;
    record.score_cells += counts.scored_cells;
    for (const kernels::ScanQuery& query : queries) {
      if (query.filter_term) record.filter_cells += query.letters.size() * slab.plan->bytes();
    }
  }

  [[nodiscard]] BatchHits align(const ScannedBatch& batch) const {
    BatchHits hits(batch.queries.size());
    tbb::parallel_for(
        std::size_t{0}, hits.size(),
        [&](std::size_t number) {
          const std::vector<RankKey>& candidates = batch.candidates[number];
          if (candidates.empty()) return;
          const MaskedQuery& query = batch.queries[number];
          const ProteinAligner aligner(scoring_,
                                       {query.real, masks_softly_ ? query.real : query.masked, query.masked});
          hits[number].resize(candidates.size());
          tbb::parallel_for(
              std::size_t{0}, candidates.size(),
              [&](std::size_t at) {
                const std::vector<Letter> subject =
                    read_letters(database_, database_.span_of(candidates[at].ordinal()));
                hits[number][at] = {
                    .ordinal = candidates[at].ordinal(),
                    .length = subject.size(),
                    .hsps = aligner.align(subject, static_cast<std::int32_t>(candidates[at].score()))};
                filter_hsps(hits[number][at].hsps, options_);
              },
              tbb::simple_partitioner());
        },
        tbb::simple_partitioner());
    return hits;
  }

  const SearchOptions& options_;
  const Database& database_;
  ProteinScoring scoring_;
  FilterLevel level_;
  bool masks_softly_;
};

}  // namespace

std::unique_ptr<Engine> make_protein_engine(const SearchOptions& options, const Database& database) {
  return std::make_unique<ProteinEngine>(options, database);
}

}  // namespace shardblast
