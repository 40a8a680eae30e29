// blastp: filter and score every subject, keep the best of all ranks, and align those.
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <deque>
#include <optional>

#include "protein/aligner.hpp"
#include "protein/scan.hpp"
#include "protein/setup.hpp"
#include "protein/waves.hpp"
#include "query/masks.hpp"
#include "search/engine.hpp"

namespace shardblast {
namespace {

/// What all batches of a search share.
struct ProteinSearch {
  const Settings& settings;
  const Database& database;
  const Selection& selection;
  ProteinSubjects subjects;
  ProteinScoring scoring = make_protein_scoring(settings, selection.letters());
  ResidueScan scan{settings, scoring.matrix, scoring.statistics.gaps(), selection.letters()};
};

/// A candidate is just its key, which holds its score.
class ProteinBatch final : public PreparedBatch {
 public:
  ProteinBatch(const ProteinSearch& search, std::span<const Query> queries)
      : search_(search), queries_(queries.size()) {
    std::vector<std::int32_t> lowest_scores(queries.size());
    tbb::parallel_for(std::size_t{0}, queries.size(), [&](std::size_t number) {
      queries_[number] = prepare_protein(queries[number], search.settings);
      if (const std::size_t length = queries[number].letters.size(); length > 0)
        lowest_scores[number] =
            search.scoring.statistics.lowest_score(search.scoring.first_pass_evalue, length);
    });
    for (std::size_t number = 0; number < queries.size(); ++number) {
      for_each_scanned({&queries_[number], 1}, search.settings,
                       [&](const QueryFrame&, Letters letters, Masking masking) {
                         scanned_.push_back(search.scan.query(letters, lowest_scores[number]));
                         origins_.push_back({number, letters.size(), masking});
                       });
    }
  }

  void scan(const ScanContext& context, Shortlist& shortlist) override {
    context.for_each_slab([&](const LoadedSlab& slab) {
      const auto take = [&](std::span<const kernels::ScoredPair> pairs) {
        const std::vector<std::optional<HitOrder>> keys = keys_of(pairs, slab);
        for (std::size_t at = 0; at < pairs.size(); ++at) {
          if (const std::optional<HitOrder>& key = keys[at]) {
            ++context.record.survivors.score;
            const Origin& origin = origins_[pairs[at].query];
            shortlist.add(origin.query, {*key}, origin.masking);
          }
        }
        shortlist.make_room();
      };
      const auto wanted =
          std::ranges::lower_bound(origins_, shortlist.queries(), {}, &Origin::query) - origins_.begin();
      search_.scan.scan(std::span(scanned_).first(wanted), {*slab.content, slab.size(), slab.plan->bytes()},
                        context, take);
    });
  }

  void align(std::span<AlignTask> tasks, kernels::Backend& backend) const override {
    std::deque<ProteinQuery> queries;
    std::vector<ProteinPair> pairs;
    std::vector<Hit*> hits;
    for (AlignTask& task : tasks) {
      const ProteinQuery& query = queries.emplace_back(search_.scoring, queries_[task.query]);
      task.hits.reserve(task.candidates.size());
      for (const Candidate& candidate : task.candidates) {
        hits.push_back(&task.hits.emplace_back(Hit{.ordinal = candidate.ordinal()}));
        pairs.push_back(
            {&query, nullptr, static_cast<std::int32_t>(candidate.key.score()), &hits.back()->hsps});
      }
    }
    for_each_group(pairs.size(), backend, pairs.size(),
                   [&](std::size_t first, std::size_t count, ProteinJobs& jobs) {
                     for (std::size_t at = first; at < first + count; ++at) {
                       pairs[at].subject = search_.subjects[hits[at]->ordinal];
                       hits[at]->length = pairs[at].subject->letters().size();
                     }
                     align_proteins(std::span(pairs).subspan(first, count), search_.scoring, jobs);
                   });
  }

 private:
  /// Of a scanned query.
  struct Origin {
    std::size_t query;
    std::size_t length;
    Masking masking;
  };

  /// Nothing for a pair that is no candidate. In parallel, because a GPU waits for it.
  [[nodiscard]] std::vector<std::optional<HitOrder>> keys_of(std::span<const kernels::ScoredPair> pairs,
                                                             const LoadedSlab& slab) const {
    constexpr std::size_t kPairsPerTask = 1024;
    std::vector<std::optional<HitOrder>> keys(pairs.size());
    const auto find_keys = [&](const tbb::blocked_range<std::size_t>& range) {
      for (std::size_t at = range.begin(); at < range.end(); ++at) {
        const auto [query, subject, score] = pairs[at];
        const double evalue =
            search_.scoring.statistics.evalue(score, origins_[query].length, slab.length(subject));
        const std::uint64_t ordinal = slab.ordinal(subject);
        if (evalue <= search_.scoring.first_pass_evalue && search_.selection.contains(ordinal))
          keys[at].emplace(evalue, score, ordinal);
      }
    };
    // The CPU back end calls with a lock held, so this thread must not take up its other tasks.
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(tbb::blocked_range<std::size_t>(0, pairs.size(), kPairsPerTask), find_keys);
    });
    return keys;
  }

  const ProteinSearch& search_;
  std::vector<QueryFrame> queries_;
  std::vector<kernels::ScanQuery> scanned_;
  std::vector<Origin> origins_;
};

class ProteinEngine final : public Engine {
 public:
  ProteinEngine(const Settings& settings, const Database& database, const Selection& selection,
                const MemoryPlan& memory)
      : search_{settings, database, selection, {database, memory.subject_bytes}} {}

  [[nodiscard]] ScanNeeds needs() const override { return search_.scan.needs(); }

  [[nodiscard]] BatchLimits batch_limits(const Workplace& workplace) const override {
    return search_.scan.batch_limits(workplace);
  }

  [[nodiscard]] bool wants_fast_task(std::uint64_t query_letters) const override {
    return search_.scan.wants_fast_task(query_letters, search_.database.index().letters());
  }

  [[nodiscard]] std::unique_ptr<PreparedBatch> prepare(std::span<const Query> queries) const override {
    return std::make_unique<ProteinBatch>(search_, queries);
  }

 private:
  ProteinSearch search_;
};

}  // namespace

std::unique_ptr<Engine> make_protein_engine(const Settings& settings, const Database& database,
                                            const Selection& selection, const MemoryPlan& memory) {
  return std::make_unique<ProteinEngine>(settings, database, selection, memory);
}

}  // namespace shardblast
