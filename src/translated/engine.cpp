// blastx, tblastn and tblastx: scan tiles of the frames as proteins, and align around those that score.
// blastp -ungapped is the case of one frame on each side.
#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <map>
#include <utility>

#include "kernels/common/stopwatch.hpp"
#include "protein/scan.hpp"
#include "query/masks.hpp"
#include "search/engine.hpp"
#include "shard/held_bases.hpp"
#include "translated/setup.hpp"
#include "translated/tile_pairs.hpp"
#include "translated/tiles.hpp"

namespace shardblast {
namespace {

/// Six frames, of a third of the bases each.
constexpr std::uint64_t kResiduesPerBase = 2;
/// So dear that the scan, like tblastx and -ungapped, has next to no gaps.
constexpr GapCosts kNoGaps{.open = 90, .extend = 10};

/// The size of database that the filter is set for. Its levels suit gapped E-values. Without gaps, lower
/// scores are reported or chained, as they would be in a much smaller database.
std::uint64_t residues_to_filter_for(const TranslatedScoring& scoring, const Selection& selection) {
  constexpr std::uint64_t kSmallerWithoutGaps = 16;
  return divide_up<std::uint64_t>(selection.letters(), (scoring.translates_subject ? 3 : 1) *
                                                           (scoring.has_gaps ? 1 : kSmallerWithoutGaps));
}

/// What all batches of a search share.
struct TranslatedSearch {
  const Settings& settings;
  const Database& database;
  const Selection& selection;
  ProteinSubjects subjects;
  HeldBases bases;
  bool translates_queries = settings.traits().translates_queries();
  bool translates_subjects = settings.traits().translates_subjects();
  TranslatedScoring scoring = make_translated_scoring(settings, selection);
  ResidueScan scan{settings, scoring.protein.matrix,
                   scoring.has_gaps ? scoring.protein.statistics.gaps() : kNoGaps,
                   residues_to_filter_for(scoring, selection)};

  /// Sum statistics may make a hit of HSPs that are each too weak.
  [[nodiscard]] double tile_evalue() const { return std::max(10.0, scoring.protein.first_pass_evalue); }
};

/// A candidate carries its pairs of tiles.
class TranslatedBatch final : public PreparedBatch {
 public:
  TranslatedBatch(const TranslatedSearch& search, std::span<const Query> queries)
      : search_(search), queries_(queries), frames_(queries.size()) {
    const ScoreMatrix& matrix = search.scoring.protein.matrix.scores;
    tbb::parallel_for(std::size_t{0}, queries.size(), [&](std::size_t number) {
      frames_[number] = prepare_frames(queries[number], search.settings, search.scoring.query_code);
      if (!search.translates_queries) attach_profile(frames_[number].front(), queries[number], matrix);
    });
    tiles_.reserve(queries.size() * (search.translates_queries ? kFrames.size() : 1));
    for (std::size_t number = 0; number < queries.size(); ++number) {
      for_each_scanned(
          frames_[number], search.settings, [&](const QueryFrame& frame, Letters letters, Masking masking) {
            add_tiles(number, frame.frame, {letters, scanned_rows(frame, masking, matrix)}, masking);
          });
    }
    // Reads, and the tiles of a contig, have few lengths between them.
    std::map<std::uint64_t, std::int32_t> lowest_scores;
    for (const QueryTile& tile : tiles_) lowest_scores[tile.frame_residues] = 0;
    tbb::parallel_for_each(lowest_scores, [&](auto& entry) {
      entry.second = search.scoring.lowest_score(search.tile_evalue(), entry.first);
    });
    for (std::size_t tile = 0; tile < tiles_.size(); ++tile)
      scanned_.queries[tile].lowest_score = lowest_scores.at(tiles_[tile].frame_residues);
  }

  /// Reads have many small frames, and the next scan waits for this.
  ~TranslatedBatch() override {
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(std::size_t{0}, frames_.size(),
                        [&](std::size_t number) { std::exchange(frames_[number], {}); });
    });
  }

  void scan(const ScanContext& context, Shortlist& shortlist) override {
    context.for_each_slab([&](const LoadedSlab& slab) {
      if (search_.translates_subjects) return scan_bases(slab, context, shortlist);
      scan_proteins(slab, context, shortlist);
    });
  }

  [[nodiscard]] Candidate join(std::size_t /*query*/, std::span<const Candidate> parts) const override {
    return join_tile_pairs(parts, search_.scoring);
  }

  void align(std::span<AlignTask> tasks, kernels::Backend& backend) const override {
    ProteinSubjects::List proteins;
    if (!search_.translates_subjects) proteins = search_.subjects.fetch(ordinals_of(tasks), backend);
    std::vector<TranslatedQuery> queries;
    queries.reserve(tasks.size());
    for (auto protein = proteins.begin(); const AlignTask& task : tasks) {
      TranslatedQuery& query =
          queries.emplace_back(TranslatedQuery{frames_[task.query], queries_[task.query].letters.size()});
      query.candidates.reserve(task.candidates.size());
      for (const Candidate& candidate : task.candidates)
        query.candidates.push_back(open(candidate, proteins.empty() ? nullptr : protein++->get()));
    }
    align_translated(queries, search_.scoring, backend);
    for (std::size_t at = 0; at < tasks.size(); ++at) {
      AlignTask& task = tasks[at];
      task.hits.reserve(task.candidates.size());
      for (TranslatedCandidate& each : queries[at].candidates)
        task.hits.push_back({.ordinal = task.candidates[task.hits.size()].ordinal(),
                             .length = each.length,
                             .hsps = std::move(each.hsps)});
    }
  }

 private:
  struct QueryTile {
    std::uint64_t frame_residues;
    FrameRange range;
    Masking masking;
  };

  void add_tiles(std::uint64_t query, int frame, const Profile& profile, Masking masking) {
    const auto length = static_cast<std::uint32_t>(profile.size());
    const kernels::Windows windows(length, search_.translates_queries ? kernels::kQueryWindow : length);
    for (std::uint32_t window = 0; window < windows.count(); ++window) {
      const std::uint64_t start = windows.start(window);
      tiles_.push_back({length, {frame, start, start + windows.size(window)}, masking});
      scanned_.add(search_.scan.query(profile.part(start, windows.size(window)), 0), query);
    }
  }

  void scan_proteins(const LoadedSlab& slab, const ScanContext& context, Shortlist& shortlist) const {
    const bool is_filtered = search_.selection.checksum().has_value();
    const auto hold = [&](const kernels::ScoredPair& pair) {
      const QueryTile& query = tiles_[pair.query];
      const double evalue =
          search_.scoring.evalue(pair.score, query.frame_residues, slab.length(pair.subject));
      if (evalue > search_.tile_evalue()) return false;
      if (is_filtered && !search_.selection.contains(slab.ordinal(pair.subject))) return false;
      shortlist.hold(scanned_.owners[pair.query], {evalue, pair}, query.masking);
      return true;
    };
    search_.scan.scan(scanned_, {*slab.content, slab.size(), slab.plan->bytes()}, context, shortlist, hold);
    shortlist.release_held([&](const Shortlist::HeldPart& part) {
      const QueryTile& query = tiles_[part.pair.query];
      const std::uint64_t length = slab.length(part.pair.subject);
      return to_part({{query.range, {0, 0, length}, part.pair.score}, query.frame_residues, length},
                     part.evalue, slab.ordinal(part.pair.subject));
    });
    shortlist.settle();
  }

  void scan_tiles(const SubjectTiles& subjects, const kernels::Slab& proteins, const ScanContext& context,
                  Shortlist& shortlist) const {
    const auto take = [&](const kernels::ScoredPair& pair) {
      const QueryTile& query = tiles_[pair.query];
      const SubjectTile subject = subjects[pair.subject];
      const double evalue = search_.scoring.evalue(pair.score, query.frame_residues, subject.record_length);
      if (evalue > search_.tile_evalue() || !search_.selection.contains(subject.ordinal)) return false;
      const TilePair tiles{
          {query.range, subject.range, pair.score}, query.frame_residues, subject.record_length};
      shortlist.add_part(scanned_.owners[pair.query], to_part(tiles, evalue, subject.ordinal),
                         subject.spans_pieces, query.masking);
      return true;
    };
    search_.scan.scan(scanned_, {proteins, subjects.size(), subjects.letters()}, context, shortlist, take);
  }

  void scan_bases(const LoadedSlab& slab, const ScanContext& context, Shortlist& shortlist) const {
    kernels::CodonTable code{};
    std::ranges::copy(search_.scoring.subject_code.plain_codons(), std::begin(code.residues));
    kernels::Slab& proteins = context.shard.spare_slab(context.backend);
    SubjectTiles::for_each_part(
        slab, search_.selection, context.memory.translated_letters, [&](const SubjectTiles& subjects) {
          const Stopwatch watch;
          context.backend.translate(subjects.translation(code), *slab.content, proteins);
          context.record.seconds.filter += watch.seconds();
          scan_tiles(subjects, proteins, context, shortlist);
          shortlist.settle(subjects.last_ordinal());
          context.poll();
        });
  }

  [[nodiscard]] TranslatedCandidate open(const Candidate& candidate, const ProteinSubject* protein) const {
    TranslatedCandidate opened;
    if (protein == nullptr) {
      const RecordSpan record = search_.bases.span_of(candidate.ordinal());
      opened.length = record.length;
      opened.read_bases = [this, start = record.first_letter](std::uint64_t first, std::uint64_t count) {
        return search_.bases.read({start + first, count});
      };
      opened.masks = search_.database.masks_of(candidate.ordinal());
    } else {
      opened.protein = protein;
      opened.length = opened.protein->letters().size();
      opened.masks = opened.protein->masks();
    }
    opened.regions = regions_of(candidate);
    return opened;
  }

  const TranslatedSearch& search_;
  std::span<const Query> queries_;
  std::vector<std::vector<QueryFrame>> frames_;
  std::vector<QueryTile> tiles_;
  ScannedQueries scanned_;  ///< one for each tile
};

class TranslatedEngine final : public Engine {
 public:
  TranslatedEngine(const Settings& settings, const Database& database, const Selection& selection,
                   const Shard& shard, const MemoryPlan& memory)
      : search_{settings,
                database,
                selection,
                {database, shard, memory.subject_bytes},
                {database, shard, memory.subject_bytes}},
        per_query_letter_(search_.translates_queries ? kResiduesPerBase : 1),
        per_subject_letter_(search_.translates_subjects ? kResiduesPerBase : 1) {}

  [[nodiscard]] ScanNeeds needs() const override {
    return {.bytes_per_query_letter = search_.scan.needs().bytes_per_query_letter * per_query_letter_,
            .tiles_queries = search_.translates_queries};
  }

  [[nodiscard]] BatchLimits batch_limits(const ScanResources& resources) const override {
    ScanResources translated = resources;
    translated.shard_letters *= per_subject_letter_;
    const BatchLimits residues = search_.scan.batch_limits(translated);
    return {.least_letters = residues.least_letters / per_query_letter_,
            .most_letters = residues.most_letters / per_query_letter_};
  }

  [[nodiscard]] bool wants_fast_task(std::uint64_t query_letters) const override {
    return search_.settings.program != Program::kTblastx &&  // it has none
           search_.scan.wants_fast_task(query_letters * per_query_letter_,
                                        search_.database.index().letters() * per_subject_letter_);
  }

  [[nodiscard]] std::unique_ptr<PreparedBatch> prepare(std::span<const Query> queries) const override {
    return std::make_unique<TranslatedBatch>(search_, queries);
  }

 private:
  TranslatedSearch search_;
  std::uint64_t per_query_letter_;  ///< residues
  std::uint64_t per_subject_letter_;
};

}  // namespace

std::unique_ptr<Engine> make_translated_engine(const Settings& settings, const Database& database,
                                               const Selection& selection, const Shard& shard,
                                               const MemoryPlan& memory) {
  return std::make_unique<TranslatedEngine>(settings, database, selection, shard, memory);
}

}  // namespace shardblast
