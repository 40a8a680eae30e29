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
#include "search/protein_scan_stage.hpp"
#include "search/protein_setup.hpp"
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
        stage_(options, scoring_.matrix, scoring_.statistics.gaps(), database.selection().letters()),
        masks_softly_(options.soft_masking.value_or(false) && (options.seg || options.lcase_masking)) {}

  [[nodiscard]] ScanNeeds needs() const override { return stage_.needs(); }

  [[nodiscard]] BatchLimits batch_limits(const Workplace& workplace) const override {
    return stage_.batch_limits(workplace);
  }

  [[nodiscard]] std::size_t hits_per_query() const override { return candidates_per_query(); }

  [[nodiscard]] bool wants_fast_task(std::uint64_t query_letters) const override {
    return stage_.wants_fast_task(query_letters, database_.index().letters());
  }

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
      queries.push_back(
          stage_.query(letters, scoring_.statistics.lowest_score(candidate_evalue(), letters.size())));
      numbers.push_back(number);
    }

    rank.for_each_slab([&](const LoadedSlab& slab) {
      stage_.scan(queries, {*slab.content, slab.size(), slab.plan->bytes()}, rank,
                  [&](const kernels::ScoredPair& pair) {
                    const double evalue = scoring_.statistics.evalue(
                        pair.score, queries[pair.query].letters.size(), slab.length(pair.subject));
                    const std::uint64_t ordinal = slab.ordinal(pair.subject);
                    if (evalue > candidate_evalue() || !database_.selection().contains(ordinal)) return;
                    ++rank.record.survivors.score;
                    add_candidate(scanned->candidates[numbers[pair.query]], {evalue, pair.score, ordinal},
                                  candidates_per_query());
                  });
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
    const bool is_final = !scoring_.adjuster && !masks_softly_ && options_.culling_limit == 0;
    return is_final ? options_.max_target_seqs : stage_.candidates_per_query();
  }

  /// Softly masked letters count in the alignment but not in the scan, whose score then says little.
  [[nodiscard]] double candidate_evalue() const {
    return masks_softly_ ? std::max(1000.0, scoring_.first_pass_evalue) : scoring_.first_pass_evalue;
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
  ProteinScanStage stage_;
  bool masks_softly_;
};

}  // namespace

std::unique_ptr<Engine> make_protein_engine(const SearchOptions& options, const Database& database) {
  return std::make_unique<ProteinEngine>(options, database);
}

}  // namespace shardblast
