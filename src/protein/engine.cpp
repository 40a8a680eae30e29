// blastp: filter and score every subject, keep the best of all ranks, and align those.
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "database/letters.hpp"
#include "kernels/common/stopwatch.hpp"
#include "protein/scan.hpp"
#include "protein/setup.hpp"
#include "query/masks.hpp"
#include "search/best_keys.hpp"
#include "search/deal.hpp"
#include "search/engine.hpp"
#include "search/hit_filters.hpp"

namespace shardblast {
namespace {

/// A batch between its scan and its alignment. A candidate is just its key, which holds its score and
/// ordinal.
struct ScannedBatch {
  std::vector<QueryFrame> queries;
  std::vector<std::vector<RankKey>> candidates;
};

/// Adds the subjects that only the unmasked scan kept. Their masked scores are not known.
void add_unmasked(std::vector<RankKey>& candidates, std::span<const RankKey> unmasked) {
  std::unordered_set<std::uint64_t> known;
  for (const RankKey& key : candidates) known.insert(key.ordinal());
  for (const RankKey& key : unmasked) {
    if (!known.contains(key.ordinal())) candidates.emplace_back(0, 0, key.ordinal());
  }
}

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
  ProteinEngine(const Settings& settings, const Database& database)
      : settings_(settings),
        database_(database),
        scoring_(make_protein_scoring(settings, database.selection().letters())),
        stage_(settings, scoring_.matrix, scoring_.statistics.gaps(), database.selection().letters()) {}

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
    std::vector<std::vector<RankKey>> unmasked(batch->size());  // from a softly masked query's second scan
    std::vector<kernels::ScanQuery> queries;
    std::vector<std::vector<RankKey>*> lists;
    const auto add_query = [&](Letters letters, std::vector<RankKey>& list) {
      if (letters.size() < scoring_.seeds.word_size) return;  // BLAST+ finds nothing without a word
      queries.push_back(stage_.query(
          letters, scoring_.statistics.lowest_score(scoring_.first_pass_evalue, letters.size())));
      lists.push_back(&list);
    };
    for (std::size_t number = 0; number < batch->size(); ++number) {
      const QueryFrame& query = scanned->queries[number] = prepare_protein((*batch)[number], settings_);
      add_query(query.masked, scanned->candidates[number]);
      if (stage_.masks_softly() && query.real != query.masked) add_query(query.real, unmasked[number]);
    }

    rank.for_each_slab([&](const LoadedSlab& slab) {
      stage_.scan(queries, {*slab.content, slab.size(), slab.plan->bytes()}, rank,
                  [&](std::span<const kernels::ScoredPair> pairs) {
                    const std::vector<std::optional<RankKey>> keys = keys_of(pairs, queries, slab);
                    for (std::size_t at = 0; at < pairs.size(); ++at) {
                      if (const std::optional<RankKey>& key = keys[at]) {
                        ++rank.record.survivors.score;
                        add_candidate(*lists[pairs[at].query], *key, candidates_per_query());
                      }
                    }
                  });
    });

    const Stopwatch watch;
    rank.merger.keep_best(scanned->candidates, candidates_per_query(), std::identity{});
    deal_candidates(scanned->candidates, rank.world);
    if (stage_.masks_softly()) {
      rank.merger.keep_best(unmasked, candidates_per_query(), std::identity{});
      deal_candidates(unmasked, rank.world);
      for (std::size_t number = 0; number < batch->size(); ++number)
        add_unmasked(scanned->candidates[number], unmasked[number]);
    }
    rank.record.seconds.first_merge += watch.seconds();
    for (const auto& keys : scanned->candidates) rank.record.survivors.first_merge += keys.size();
    return [this, scanned] { return align(*scanned); };
  }

 private:
  [[nodiscard]] std::size_t candidates_per_query() const {
    const bool is_final = !scoring_.adjuster && !stage_.masks_softly() && settings_.culling_limit == 0;
    return is_final ? settings_.max_target_seqs : stage_.candidates_per_query();
  }

  /// Nothing for a pair that is no candidate. In parallel, because a GPU waits for it.
  [[nodiscard]] std::vector<std::optional<RankKey>> keys_of(std::span<const kernels::ScoredPair> pairs,
                                                            std::span<const kernels::ScanQuery> queries,
                                                            const LoadedSlab& slab) const {
    constexpr std::size_t kPairsPerTask = 1024;
    std::vector<std::optional<RankKey>> keys(pairs.size());
    const auto find_keys = [&](const tbb::blocked_range<std::size_t>& range) {
      for (std::size_t at = range.begin(); at < range.end(); ++at) {
        const auto [query, subject, score] = pairs[at];
        const double evalue =
            scoring_.statistics.evalue(score, queries[query].letters.size(), slab.length(subject));
        const std::uint64_t ordinal = slab.ordinal(subject);
        if (evalue <= scoring_.first_pass_evalue && database_.selection().contains(ordinal))
          keys[at].emplace(evalue, score, ordinal);
      }
    };
    // The CPU back end calls with a lock held, so this thread must not take up its other tasks.
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(tbb::blocked_range<std::size_t>(0, pairs.size(), kPairsPerTask), find_keys);
    });
    return keys;
  }

  [[nodiscard]] BatchHits align(const ScannedBatch& batch) const {
    BatchHits hits(batch.queries.size());
    tbb::parallel_for(
        std::size_t{0}, hits.size(),
        [&](std::size_t number) {
          const std::vector<RankKey>& candidates = batch.candidates[number];
          if (candidates.empty()) return;
          const QueryFrame& query = batch.queries[number];
          const ProteinAligner aligner(scoring_, {query.real, query.scored, query.masked});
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
                filter_hsps(hits[number][at].hsps, settings_);
              },
              tbb::simple_partitioner());
        },
        tbb::simple_partitioner());
    return hits;
  }

  const Settings& settings_;
  const Database& database_;
  ProteinScoring scoring_;
  ProteinScanStage stage_;
};

}  // namespace

std::unique_ptr<Engine> make_protein_engine(const Settings& settings, const Database& database) {
  return std::make_unique<ProteinEngine>(settings, database);
}

}  // namespace shardblast
