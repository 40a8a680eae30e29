// blastn: find seeds on the device, bring those of each query and subject to one rank, and align them there.
#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <iterator>
#include <tuple>

#include "database/letters.hpp"
#include "kernels/common/stopwatch.hpp"
#include "nucleotide/setup.hpp"
#include "search/deal.hpp"
#include "search/engine.hpp"
#include "search/final_cut.hpp"
#include "search/hit_filters.hpp"

namespace shardblast {
namespace {

struct RecordSeed {
  std::uint64_t record;
  std::uint64_t letter;  ///< among all of the database's
  std::uint32_t strand;  ///< twice the query's number, and 1 for the minus strand
  std::uint32_t position;

  [[nodiscard]] std::uint32_t query() const { return strand / 2; }
  [[nodiscard]] std::uint64_t ordinal() const { return record; }
  [[nodiscard]] auto order() const {
    return std::tuple(query(), record, strand, static_cast<std::int64_t>(letter - position), position);
  }
};

struct SeededBatch {
  std::vector<PreparedQuery> queries;
  /// In records that lie within one piece, whose seeds are therefore all on this rank.
  std::vector<RecordSeed> own;
  /// In records that span pieces, and so perhaps ranks.
  std::vector<RecordSeed> spanning;
  BatchHits hits;
};

void add_seeds(SeededBatch& batch, std::span<const kernels::Seed> seeds, const LoadedSlab& slab,
               const Selection& selection) {
  std::vector<std::optional<BasePlace>> places(seeds.size());
  tbb::parallel_for(std::size_t{0}, seeds.size(),
                    [&](std::size_t at) { places[at] = slab.locate_base(seeds[at].subject_position); });
  for (std::size_t at = 0; at < seeds.size(); ++at) {
    if (const auto& place = places[at]; place && selection.contains(place->ordinal)) {
      (place->spans_pieces ? batch.spanning : batch.own)
          .push_back({place->ordinal, place->letter, seeds[at].query, seeds[at].query_position});
    }
  }
}

class NucleotideEngine final : public Engine {
 public:
  NucleotideEngine(const Settings& settings, const Database& database)
      : settings_(settings), database_(database), setup_(settings, database.selection()) {}

  /// The word table of both strands, with room for the gaps between short queries.
  [[nodiscard]] ScanNeeds needs() const override { return {.bytes_per_query_letter = 100}; }

  [[nodiscard]] BatchLimits batch_limits(const Workplace& /*workplace*/) const override {
    // The pass over the shard costs the same for any batch, so batches are as large as the word table can be
    // quick.
    return {.least_letters = 1 << 22, .most_letters = 1 << 22};
  }

  [[nodiscard]] std::size_t hits_per_query() const override { return hits_before_culling(settings_); }

  std::function<BatchHits()> scan(const std::shared_ptr<const QueryBatch>& queries,
                                  const Rank& rank) const override {
    auto batch = std::make_shared<SeededBatch>();
    batch->queries.resize(queries->size());
    batch->hits.resize(queries->size());
    std::vector<kernels::SeedQuery> strands(2 * queries->size());
    tbb::parallel_for(std::size_t{0}, queries->size(), [&](std::size_t number) {
      batch->queries[number] = setup_.prepare((*queries)[number]);
      for (std::size_t strand = 0; strand < 2; ++strand)
        strands[2 * number + strand] = setup_.seed_query(batch->queries[number], strand);
    });
    rank.for_each_slab([&](const LoadedSlab& slab) { scan_slab(*batch, strands, slab, rank); });

    const Stopwatch watch;
    std::ranges::copy(std::exchange(batch->spanning, {}), std::back_inserter(batch->own));
    batch->own = deal_pairs(rank.world, std::move(batch->own), queries->size());
    rank.record.seconds.first_merge += watch.seconds();
    rank.record.survivors.first_merge += batch->own.size();
    return [this, batch] {
      align(*batch, batch->own);
      return std::move(batch->hits);
    };
  }

 private:
  void scan_slab(SeededBatch& batch, std::span<const kernels::SeedQuery> strands, const LoadedSlab& slab,
                 const Rank& rank) const {
    RankRecord& record = rank.record;
    for (const kernels::WordRule& word : setup_.words()) {
      const auto take = [&](std::span<const kernels::Seed> seeds, std::uint32_t complete_before) {
        add_seeds(batch, seeds, slab, database_.selection());
        record.survivors.score += seeds.size();
        // Too many to keep: align those of the finished records now, and keep only the best hits.
        if (batch.own.size() < rank.memory.most_seeds || &word != &setup_.words().back()) return;
        const Stopwatch watch;
        const std::uint64_t unfinished = slab.ordinal_near(complete_before);
        const auto done = std::ranges::partition(
            batch.own, [&](const RecordSeed& seed) { return seed.record >= unfinished; });
        record.survivors.first_merge += done.size();
        align(batch, done);
        batch.own.erase(done.begin(), done.end());
        record.seconds.align += watch.seconds();
      };
      const kernels::ScanCounts counts =
          rank.backend.find_seeds({strands, word, setup_.seed_scoring()}, *slab.content, take);
      record.seconds.filter += counts.filter_seconds;
      record.seconds.score += counts.score_seconds;
      record.survivors.filter += counts.survivors;
    }
  }

  [[nodiscard]] Hit align_pair(const NucleotideQuery& query, std::span<const RecordSeed> seeds) const {
    const RecordSpan record = database_.span_of(seeds.front().record);
    SubjectWindow subject(record.length, [&](std::uint64_t first, std::uint64_t count) {
      return read_letters(database_, {record.first_letter + first, count});
    });
    std::array<std::vector<Point>, 2> points;
    for (const RecordSeed& seed : seeds)
      points[seed.strand % 2].push_back({seed.position, seed.letter - record.first_letter});
    Hit hit{.ordinal = seeds.front().record,
            .length = record.length,
            .hsps = align_nucleotides(setup_.scoring(), query, subject, points)};
    filter_hsps(hit.hsps, settings_);
    return hit;
  }

  /// `seeds` holds all of each pair that it has any of.
  void align(SeededBatch& batch, std::span<RecordSeed> seeds) const {
    tbb::parallel_sort(seeds, [](const RecordSeed& a, const RecordSeed& b) { return a.order() < b.order(); });
    std::vector<std::size_t> firsts;
    for (std::size_t at = 0; at < seeds.size(); ++at) {
      if (at == 0 || seeds[at].query() != seeds[at - 1].query() || seeds[at].record != seeds[at - 1].record)
        firsts.push_back(at);
    }
    std::vector<Hit> hits(firsts.size());
    firsts.push_back(seeds.size());
    tbb::parallel_for(
        std::size_t{0}, hits.size(),
        [&](std::size_t pair) {
          const auto own = seeds.subspan(firsts[pair], firsts[pair + 1] - firsts[pair]);
          hits[pair] = align_pair(batch.queries[own.front().query()].aligned, own);
        },
        tbb::simple_partitioner());
    for (std::size_t pair = 0; pair < hits.size(); ++pair) {
      if (!hits[pair].hsps.empty()) batch.hits[seeds[firsts[pair]].query()].push_back(std::move(hits[pair]));
    }
    for (std::vector<Hit>& list : batch.hits) keep_best_hits(list, hits_before_culling(settings_));
  }

  const Settings& settings_;
  const Database& database_;
  NucleotideSetup setup_;
};

}  // namespace

std::unique_ptr<Engine> make_nucleotide_engine(const Settings& settings, const Database& database) {
  return std::make_unique<NucleotideEngine>(settings, database);
}

}  // namespace shardblast
