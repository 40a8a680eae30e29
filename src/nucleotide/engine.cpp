// blastn: find seeds on the device, bring those of each query and subject to one rank, and align them there.
#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <tuple>

#include "cluster/message.hpp"
#include "database/letters.hpp"
#include "kernels/common/stopwatch.hpp"
#include "nucleotide/setup.hpp"
#include "search/engine.hpp"
#include "search/hsp_limits.hpp"

namespace shardblast {
namespace {

struct RecordSeed {
  std::uint64_t record;
  std::uint64_t letter;  ///< among all of the database's
  std::uint32_t strand;  ///< twice the query's number, and 1 for the minus strand
  std::uint32_t position;

  [[nodiscard]] std::uint32_t query() const { return strand / 2; }
  [[nodiscard]] auto order() const {
    return std::tuple(query(), record, strand, static_cast<std::int64_t>(letter - position), position);
  }
};

/// Aligns during the scan, so a candidate carries its hit. The parts of a record that spans pieces are seeds.
class NucleotideBatch final : public PreparedBatch {
 public:
  NucleotideBatch(const Settings& settings, const Database& database, const Selection& selection,
                  const NucleotideSetup& setup, std::span<const Query> queries)
      : settings_(settings),
        database_(database),
        selection_(selection),
        setup_(setup),
        queries_(queries.size()),
        strands_(2 * queries.size()) {
    tbb::parallel_for(std::size_t{0}, queries.size(), [&](std::size_t number) {
      queries_[number] = setup_.prepare(queries[number]);
      for (std::size_t strand = 0; strand < 2; ++strand)
        strands_[2 * number + strand] = setup_.seed_query(queries_[number], strand);
    });
  }

  void scan(const ScanContext& context, Shortlist& shortlist) override {
    context.for_each_slab([&](const LoadedSlab& slab) { scan_slab(slab, context, shortlist); });
  }

  [[nodiscard]] Candidate join(std::size_t query, std::span<const Candidate> parts) const override {
    std::vector<RecordSeed> seeds;
    for (const Candidate& part : parts) seeds.push_back(unpack<RecordSeed>(part.payload));
    std::ranges::sort(seeds, {}, &RecordSeed::order);
    const Hit hit = align_pair(queries_[query].aligned, seeds);
    return hit.hsps.empty() ? Candidate() : to_candidate(hit);
  }

  void align(std::span<AlignTask> tasks, kernels::Backend& /*backend*/) const override {
    for (AlignTask& task : tasks) {
      for (const Candidate& candidate : task.candidates) task.hits.push_back(to_hit(candidate));
    }
  }

 private:
  void scan_slab(const LoadedSlab& slab, const ScanContext& context, Shortlist& shortlist) const {
    RankRecord& record = context.record;
    std::vector<RecordSeed> own;
    for (const kernels::WordRule& word : setup_.words()) {
      const auto take = [&](std::span<const kernels::Seed> seeds, std::uint32_t complete_before) {
        add_seeds(seeds, slab, own, shortlist);
        record.survivors.score += seeds.size();
        if (own.size() < context.memory.most_seeds || &word != &setup_.words().back()) return;
        const std::uint64_t unfinished = slab.ordinal_near(complete_before);
        const auto done =
            std::ranges::partition(own, [&](const RecordSeed& seed) { return seed.record >= unfinished; });
        align_seeds(done, shortlist, record);
        own.erase(done.begin(), done.end());
      };
      const kernels::ScanCounts counts =
          context.backend.find_seeds({strands_, word, setup_.seed_scoring()}, *slab.content, take);
      record.seconds.filter += counts.filter_seconds;
      record.seconds.score += counts.score_seconds;
      record.survivors.filter += counts.survivors;
    }
    align_seeds(own, shortlist, record);
  }

  void add_seeds(std::span<const kernels::Seed> seeds, const LoadedSlab& slab, std::vector<RecordSeed>& own,
                 Shortlist& shortlist) const {
    for (const kernels::Seed& found : seeds) {
      const std::optional<BasePlace> place = slab.locate_base(found.subject_position);
      if (!place || !selection_.contains(place->ordinal) || found.query / 2 >= shortlist.queries()) continue;
      const RecordSeed seed{place->ordinal, place->letter, found.query, found.query_position};
      if (place->spans_pieces) {
        shortlist.add_part(seed.query(), {.key = {0, 0, seed.record}, .payload = pack(seed)}, true);
      } else {
        own.push_back(seed);
      }
    }
    shortlist.make_room();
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
    limit_hsps(hit.hsps, settings_);
    return hit;
  }

  /// `seeds` holds all of each pair that it has any of.
  void align_seeds(std::span<RecordSeed> seeds, Shortlist& shortlist, RankRecord& record) const {
    const Stopwatch watch;
    tbb::parallel_sort(seeds, [](const RecordSeed& a, const RecordSeed& b) { return a.order() < b.order(); });
    std::vector<std::size_t> firsts;
    for (std::size_t at = 0; at < seeds.size(); ++at) {
      if (at == 0 || seeds[at].query() != seeds[at - 1].query() || seeds[at].record != seeds[at - 1].record)
        firsts.push_back(at);
    }
    const std::size_t pairs = firsts.size();
    firsts.push_back(seeds.size());
    constexpr std::size_t kPairsAtOnce = 1024;
    for (std::size_t first = 0; first < pairs && seeds[firsts[first]].query() < shortlist.queries();
         first += kPairsAtOnce) {
      std::vector<Candidate> hits(std::min(kPairsAtOnce, pairs - first));
      const auto align_one = [&](std::size_t at) {
        const auto own = seeds.subspan(firsts[first + at], firsts[first + at + 1] - firsts[first + at]);
        const Hit hit = align_pair(queries_[own.front().query()].aligned, own);
        if (!hit.hsps.empty()) hits[at] = to_candidate(hit);
      };
      tbb::parallel_for(std::size_t{0}, hits.size(), align_one, tbb::simple_partitioner());
      for (std::size_t at = 0; at < hits.size(); ++at) {
        if (!hits[at].payload.empty()) shortlist.add(seeds[firsts[first + at]].query(), std::move(hits[at]));
      }
      shortlist.make_room();
    }
    record.seconds.align += watch.seconds();
  }

  const Settings& settings_;
  const Database& database_;
  const Selection& selection_;
  const NucleotideSetup& setup_;
  std::vector<PreparedQuery> queries_;
  std::vector<kernels::SeedQuery> strands_;
};

class NucleotideEngine final : public Engine {
 public:
  NucleotideEngine(const Settings& settings, const Database& database, const Selection& selection)
      : settings_(settings), database_(database), selection_(selection), setup_(settings, selection) {}

  /// The word table of both strands, with room for the gaps between short queries.
  [[nodiscard]] ScanNeeds needs() const override { return {.bytes_per_query_letter = 100}; }

  [[nodiscard]] BatchLimits batch_limits(const Workplace& /*workplace*/) const override {
    // The pass over the shard costs the same for any batch, so batches are as large as the word table can be
    // quick.
    return {.least_letters = 1 << 22, .most_letters = 1 << 22};
  }

  [[nodiscard]] bool candidates_stay() const override { return true; }

  [[nodiscard]] std::unique_ptr<PreparedBatch> prepare(std::span<const Query> queries) const override {
    return std::make_unique<NucleotideBatch>(settings_, database_, selection_, setup_, queries);
  }

 private:
  const Settings& settings_;
  const Database& database_;
  const Selection& selection_;
  NucleotideSetup setup_;
};

}  // namespace

std::unique_ptr<Engine> make_nucleotide_engine(const Settings& settings, const Database& database,
                                               const Selection& selection) {
  return std::make_unique<NucleotideEngine>(settings, database, selection);
}

}  // namespace shardblast
