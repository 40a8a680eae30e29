// blastx, tblastn and tblastx: scan tiles of the frames as proteins, and align around those that score.
#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "database/letters.hpp"
#include "kernels/common/stopwatch.hpp"
#include "protein/scan.hpp"
#include "query/masks.hpp"
#include "search/engine.hpp"
#include "search/hit_filters.hpp"
#include "translated/setup.hpp"
#include "translated/tile_cut.hpp"
#include "translated/tiles.hpp"

namespace shardblast {
namespace {

/// Six frames, of a third of the bases each.
constexpr std::uint64_t kResiduesPerBase = 2;
/// So dear that the scan, like tblastx and -ungapped, has next to no gaps.
constexpr GapCosts kNoGaps{.open = 90, .extend = 10};

struct QueryTile {
  std::uint64_t number;
  std::uint64_t frame_residues;
  FrameRange range;
  bool is_unmasked;
};

/// Soft masks are scanned both ways, with a cut for each: see ProteinScanStage.
struct Cuts {
  TileCut masked;
  TileCut unmasked;

  void prune(std::optional<std::uint64_t> unfinished) {
    masked.prune(unfinished);
    unmasked.prune(unfinished);
  }
};

/// A batch between its scan and its alignment.
struct TiledBatch {
  std::shared_ptr<const QueryBatch> queries;
  std::vector<std::vector<QueryFrame>> frames;
  std::vector<TileHit> hits;
};

struct QueryTiles {
  std::vector<QueryTile> places;
  std::vector<kernels::ScanQuery> scanned;
};

class TranslatedEngine final : public Engine {
 public:
  TranslatedEngine(const Settings& settings, const Database& database)
      : settings_(settings),
        database_(database),
        translates_queries_(settings.traits().translates_queries()),
        translates_subjects_(settings.traits().translates_subjects()),
        scoring_(make_translated_scoring(settings, database.selection())),
        stage_(settings, scoring_.protein.matrix,
               scoring_.has_gaps ? scoring_.protein.statistics.gaps() : kNoGaps,
               divide_up<std::uint64_t>(database.selection().letters(), translates_subjects_ ? 3 : 1)) {
    std::ranges::copy(scoring_.subject_code.plain_codons(), std::begin(code_.residues));
  }

  [[nodiscard]] ScanNeeds needs() const override {
    ScanNeeds needs = stage_.needs();
    if (translates_queries_) needs.bytes_per_query_letter *= kResiduesPerBase;
    needs.translates_subjects = translates_subjects_;
    needs.tiles_queries = translates_queries_;
    return needs;
  }

  [[nodiscard]] BatchLimits batch_limits(const Workplace& workplace) const override {
    Workplace translated = workplace;
    if (translates_subjects_) translated.shard_letters *= kResiduesPerBase;
    const BatchLimits residues = stage_.batch_limits(translated);
    const std::uint64_t per_letter = translates_queries_ ? kResiduesPerBase : 1;
    return {.least_letters = residues.least_letters / per_letter,
            .most_letters = residues.most_letters / per_letter};
  }

  [[nodiscard]] std::size_t hits_per_query() const override { return stage_.candidates_per_query(); }

  [[nodiscard]] bool wants_fast_task(std::uint64_t query_letters) const override {
    if (translates_queries_ && translates_subjects_) return false;  // tblastx has none
    return stage_.wants_fast_task(
        query_letters * (translates_queries_ ? kResiduesPerBase : 1),
        database_.index().letters() * (translates_subjects_ ? kResiduesPerBase : 1));
  }

  std::function<BatchHits()> scan(const std::shared_ptr<const QueryBatch>& queries,
                                  const Rank& rank) const override {
    auto batch = std::make_shared<TiledBatch>();
    batch->queries = queries;
    batch->frames.resize(queries->size());
    tbb::parallel_for(std::size_t{0}, queries->size(), [&](std::size_t number) {
      batch->frames[number] = prepare_frames((*queries)[number], settings_, scoring_.query_code);
    });
    const QueryTiles tiles = cut_queries(*batch);

    const TileCut empty(scoring_, queries->size(), stage_.candidates_per_query());
    Cuts cuts{empty, empty};
    rank.for_each_slab([&](const LoadedSlab& slab) {
      if (translates_subjects_) {
        scan_bases(tiles, slab, rank, cuts);
      } else {
        scan_proteins(tiles, slab, rank, cuts);
      }
    });
    const Stopwatch watch;
    batch->hits = cuts.masked.finish(rank.world, rank.merger, rank.record.survivors);
    if (stage_.masks_softly()) {
      std::ranges::copy(cuts.unmasked.finish(rank.world, rank.merger, rank.record.survivors),
                        std::back_inserter(batch->hits));
    }
    rank.record.seconds.first_merge += watch.seconds();
    return [this, batch] { return align(*batch); };
  }

 private:
  /// Sum statistics may make a hit of HSPs that are each too weak.
  [[nodiscard]] double region_evalue() const { return std::max(10.0, scoring_.protein.first_pass_evalue); }

  void cut_frame(std::uint64_t number, const QueryFrame& frame, bool is_unmasked, QueryTiles& tiles) const {
    const Letters letters = is_unmasked ? frame.scored : frame.masked;
    const auto length = static_cast<std::uint32_t>(letters.size());
    if (length < scoring_.protein.seeds.word_size) return;  // BLAST+ finds nothing without a word
    const kernels::Windows windows(length, translates_queries_ ? kernels::kQueryWindow : length);
    for (std::uint32_t window = 0; window < windows.count(); ++window) {
      const std::uint64_t start = windows.start(window);
      tiles.places.push_back(
          {number, length, {frame.frame, start, start + windows.size(window)}, is_unmasked});
      tiles.scanned.push_back(stage_.query(windows.of(letters, window), 0));
    }
  }

  [[nodiscard]] QueryTiles cut_queries(const TiledBatch& batch) const {
    QueryTiles tiles;
    for (std::size_t number = 0; number < batch.frames.size(); ++number) {
      const std::vector<QueryFrame>& frames = batch.frames[number];
      for (const QueryFrame& frame : frames) cut_frame(number, frame, false, tiles);
      if (std::ranges::all_of(frames, [](const QueryFrame& frame) { return frame.scored == frame.masked; }))
        continue;
      for (const QueryFrame& frame : frames) cut_frame(number, frame, true, tiles);
    }
    // Reads, and the tiles of a contig, have few lengths between them.
    std::map<std::uint64_t, std::int32_t> lowest_scores;
    for (const QueryTile& tile : tiles.places) lowest_scores[tile.frame_residues] = 0;
    tbb::parallel_for_each(lowest_scores, [&](auto& entry) {
      entry.second = scoring_.lowest_score(region_evalue(), entry.first);
    });
    for (std::size_t tile = 0; tile < tiles.places.size(); ++tile)
      tiles.scanned[tile].lowest_score = lowest_scores.at(tiles.places[tile].frame_residues);
    return tiles;
  }

  void offer(const QueryTile& query, const SubjectTile& subject, std::int32_t score, const Rank& rank,
             Cuts& cuts) const {
    const double evalue = scoring_.evalue(score, query.frame_residues, subject.record_length);
    if (evalue > region_evalue()) return;
    ++rank.record.survivors.score;
    TileCut& cut = query.is_unmasked ? cuts.unmasked : cuts.masked;
    cut.add({query.number, subject.ordinal, subject.record_length, query.frame_residues,
             Region{query.range, subject.range, score}, evalue},
            subject.spans_pieces);
  }

  void scan_proteins(const QueryTiles& queries, const LoadedSlab& slab, const Rank& rank, Cuts& cuts) const {
    stage_.scan(queries.scanned, {*slab.content, slab.size(), slab.plan->bytes()}, rank,
                [&](std::span<const kernels::ScoredPair> pairs) {
                  for (const kernels::ScoredPair& pair : pairs) {
                    const std::uint64_t ordinal = slab.ordinal(pair.subject);
                    const std::uint64_t length = slab.length(pair.subject);
                    if (!database_.selection().contains(ordinal)) continue;
                    offer(queries.places[pair.query], {ordinal, length, {0, 0, length}, false}, pair.score,
                          rank, cuts);
                  }
                });
    cuts.prune(std::nullopt);
  }

  void scan_bases(const QueryTiles& queries, const LoadedSlab& slab, const Rank& rank, Cuts& cuts) const {
    kernels::Slab& proteins = rank.shard.translated_slab(rank.backend);
    SubjectTiles::for_each_part(slab, rank.memory.translated_letters, [&](const SubjectTiles& subjects) {
      const Stopwatch watch;
      rank.backend.translate(subjects.translation(code_), *slab.content, proteins);
      rank.record.seconds.filter += watch.seconds();
      stage_.scan(queries.scanned, {proteins, subjects.size(), subjects.letters()}, rank,
                  [&](std::span<const kernels::ScoredPair> pairs) {
                    for (const kernels::ScoredPair& pair : pairs)
                      offer(queries.places[pair.query], subjects[pair.subject], pair.score, rank, cuts);
                  });
      cuts.prune(subjects.last_ordinal());
    });
  }

  [[nodiscard]] TranslatedCandidate candidate_of(std::span<const TileHit> tiles) const {
    const RecordSpan record = database_.span_of(tiles.front().record);
    TranslatedCandidate candidate{
        record.length, [this, start = record.first_letter](std::uint64_t first, std::uint64_t count) {
          return read_letters(database_, {start + first, count});
        }};
    for (const TileHit& tile : tiles) candidate.regions.push_back(tile.region);
    return candidate;
  }

  [[nodiscard]] std::vector<Hit> align_query(const TranslatedAligner& aligner,
                                             std::span<const std::span<TileHit>> pairs) const {
    std::vector<TranslatedCandidate> candidates(pairs.size());
    tbb::parallel_for(std::size_t{0}, pairs.size(),
                      [&](std::size_t at) { candidates[at] = candidate_of(pairs[at]); });
    std::vector<Hit> hits;
    for (std::vector<Hsp>& hsps : aligner.align(candidates)) {
      filter_hsps(hsps, settings_);
      const TileHit& tile = pairs[hits.size()].front();
      hits.push_back({.ordinal = tile.record, .length = tile.record_length, .hsps = std::move(hsps)});
    }
    return hits;
  }

  [[nodiscard]] BatchHits align(TiledBatch& batch) const {
    BatchHits hits(batch.frames.size());
    std::vector<std::vector<std::span<TileHit>>> pairs(hits.size());
    for (const std::span<TileHit> pair : group_by_pair(batch.hits))
      pairs[pair.front().number].push_back(pair);
    tbb::parallel_for(
        std::size_t{0}, hits.size(),
        [&](std::size_t number) {
          if (pairs[number].empty()) return;
          const TranslatedAligner aligner(scoring_, batch.frames[number],
                                          (*batch.queries)[number].letters.size());
          hits[number] = align_query(aligner, pairs[number]);
        },
        tbb::simple_partitioner());
    return hits;
  }

  const Settings& settings_;
  const Database& database_;
  bool translates_queries_;
  bool translates_subjects_;
  TranslatedScoring scoring_;
  ProteinScanStage stage_;
  kernels::CodonTable code_{};
};

}  // namespace

std::unique_ptr<Engine> make_translated_engine(const Settings& settings, const Database& database) {
  return std::make_unique<TranslatedEngine>(settings, database);
}

}  // namespace shardblast
