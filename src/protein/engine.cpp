// blastp: filter and score every subject, keep the best of all ranks, and align those.
#include <tbb/parallel_for.h>

#include <deque>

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
  double scaled_rows_of_a_group;  ///< a pair that is left to the host has its own copy of a profile
  ProteinScoring scoring = make_protein_scoring(settings, selection.letters());
  ResidueScan scan{settings, scoring.matrix, scoring.statistics.gaps(), selection.letters()};
};

/// A candidate is just its key, which holds its score.
class ProteinBatch final : public PreparedBatch {
 public:
  ProteinBatch(const ProteinSearch& search, std::span<const Query> queries)
      : search_(search), queries_(queries.size()) {
    const ProteinScoring& scoring = search.scoring;
    std::vector<std::int32_t> lowest_scores(queries.size());
    tbb::parallel_for(std::size_t{0}, queries.size(), [&](std::size_t number) {
      queries_[number] = prepare_protein(queries[number], search.settings);
      attach_profile(queries_[number], queries[number], scoring.matrix.scores);
      const QueryProfile* profile = queries_[number].profile;
      // As in BLAST+, a hard mask hides a profile's scores only from composition statistics.
      if (profile != nullptr && !scoring.adjuster) queries_[number].scored = queries_[number].real;
      if (const std::size_t length = queries[number].letters.size(); length > 0)
        lowest_scores[number] = scoring.statistics.lowest_score(
            scoring.first_pass_evalue_of(profile) / scoring.evalue_factor(profile), length);
    });
    for (std::size_t number = 0; number < queries.size(); ++number) {
      for_each_scanned(
          {&queries_[number], 1}, search.settings,
          [&](const QueryFrame& frame, Letters letters, Masking masking) {
            scanned_.add(
                search.scan.query({letters, mild(scanned_rows(frame, masking, scoring.matrix.scores))},
                                  lowest_scores[number]),
                number);
            origins_.push_back({letters.size(), masking, scoring.evalue_factor(frame.profile),
                                scoring.first_pass_evalue_of(frame.profile)});
          });
    }
  }

  void scan(const ScanContext& context, Shortlist& shortlist) override {
    context.for_each_slab([&](const LoadedSlab& slab) {
      const auto take = [&](const kernels::ScoredPair& pair) {
        const Origin& origin = origins_[pair.query];
        const double evalue =
            origin.evalue_factor *
            search_.scoring.statistics.evalue(pair.score, origin.length, slab.length(pair.subject));
        if (evalue > origin.highest_evalue) return false;
        const std::uint64_t ordinal = slab.ordinal(pair.subject);
        if (!search_.selection.contains(ordinal)) return false;
        shortlist.add(scanned_.owners[pair.query], {{evalue, pair.score, ordinal}}, origin.masking);
        return true;
      };
      search_.scan.scan(scanned_, {*slab.content, slab.size(), slab.plan->bytes()}, context, shortlist, take);
    });
  }

  void align(std::span<AlignTask> tasks, kernels::Backend& backend) const override {
    constexpr double kCellsOfAGroup = 4e9;  // in repeats, the host's work grows with them
    const ProteinSubjects::List subjects = search_.subjects.fetch(ordinals_of(tasks), backend);
    std::deque<ProteinQuery> queries;
    std::vector<ProteinPair> pairs;
    pairs.reserve(subjects.size());
    for (AlignTask& task : tasks) {
      const ProteinQuery& query = queries.emplace_back(search_.scoring, queries_[task.query]);
      task.hits.reserve(task.candidates.size());
      for (const Candidate& candidate : task.candidates) {
        const ProteinSubject& subject = *subjects[pairs.size()];
        Hit& hit =
            task.hits.emplace_back(Hit{.ordinal = candidate.ordinal(), .length = subject.letters().size()});
        pairs.push_back({&query, &subject, static_cast<std::int32_t>(candidate.key.score()), &hit.hsps});
      }
    }
    const auto share_of = [&](std::size_t at) {
      const auto length = static_cast<double>(pairs[at].query->words.masked().size());
      return std::max(length * static_cast<double>(pairs[at].subject->letters().size()) / kCellsOfAGroup,
                      pairs[at].query->scaling ? length / search_.scaled_rows_of_a_group : 0);
    };
    for_each_group(pairs.size(), backend, share_of,
                   [&](std::size_t first, std::size_t count, ProteinJobs& jobs) {
                     align_proteins(std::span(pairs).subspan(first, count), search_.scoring, jobs);
                   });
  }

 private:
  /// Of a scanned query.
  struct Origin {
    std::size_t length;
    Masking masking;
    double evalue_factor;
    double highest_evalue;
  };

  /// A PSSM forbids B, Z and their kin, and a score below the cost of a gap halves the speed of a GPU's scan.
  /// So the scan takes them for that cost, which can only raise a pair's score.
  ScoreRows mild(ScoreRows rows) {
    if (!rows.are_by_position()) return rows;
    const auto least = static_cast<std::int16_t>(-search_.scoring.statistics.gaps().first());
    for (ScoreRow& row : mild_rows_.emplace_back(rows.all().begin(), rows.all().end())) {
      for (int letter = kStandardResidues; letter < kProteinLetters; ++letter)
        row[letter] = std::max(row[letter], least);
    }
    return ScoreRows(mild_rows_.back());
  }

  const ProteinSearch& search_;
  std::vector<std::vector<ScoreRow>> mild_rows_;
  std::vector<QueryFrame> queries_;
  ScannedQueries scanned_;
  std::vector<Origin> origins_;
};

class ProteinEngine final : public Engine {
 public:
  ProteinEngine(const Settings& settings, const Database& database, const Selection& selection,
                const Shard& shard, const MemoryPlan& memory)
      : search_{settings,
                database,
                selection,
                {database, shard, memory.subject_bytes},
                static_cast<double>(memory.host_bytes) / 256 / sizeof(ScoreRow)} {}

  [[nodiscard]] ScanNeeds needs() const override { return search_.scan.needs(); }

  [[nodiscard]] BatchLimits batch_limits(const ScanResources& resources) const override {
    return search_.scan.batch_limits(resources);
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
                                            const Selection& selection, const Shard& shard,
                                            const MemoryPlan& memory) {
  return std::make_unique<ProteinEngine>(settings, database, selection, shard, memory);
}

}  // namespace shardblast
