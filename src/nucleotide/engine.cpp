// blastn. Its alignments are made during the scan, while a slab's letters are on the device, so its
// candidates are hits.
#include "search/engine.hpp"

#include <algorithm>
#include <map>

#include "nucleotide/scan.hpp"

namespace shardblast {
namespace {

/// A record that no one piece holds is searched whole by each rank that has a part of it, with that part's
/// share of the queries.
using SplitRecords = std::map<std::uint64_t, std::vector<RecordSpan>>;

std::vector<bool> share_of_queries(RecordSpan record, std::span<const RecordSpan> parts,
                                   std::size_t queries) {
  std::vector<bool> is_own(queries);
  const auto query_at = [&](std::uint64_t letter) {
    const double share =
        static_cast<double>(letter - record.first_letter) / static_cast<double>(record.length);
    return is_own.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(queries));
  };
  for (const RecordSpan& part : parts)
    std::fill(query_at(part.first_letter), query_at(part.first_letter + part.length), true);
  return is_own;
}

class NucleotideEngine final : public Engine {
 public:
  NucleotideEngine(const Settings& settings, const Database& database, const Selection& selection)
      : database_(database), selection_(selection), setup_(settings, selection) {}

  /// The word table of both strands, with room for the gaps between short queries.
  [[nodiscard]] ScanNeeds needs() const override { return {.bytes_per_query_letter = 100}; }

  /// The pass over the shard costs the same for any batch, so batches are as large as the word table can be
  /// quick.
  [[nodiscard]] BatchLimits batch_limits(const ScanResources& /*resources*/) const override {
    return {.least_letters = 1 << 22, .most_letters = 1 << 22};
  }

  [[nodiscard]] bool scan_gives_hits() const override { return true; }

  [[nodiscard]] std::unique_ptr<PreparedBatch> prepare(std::span<const Query> queries) const override {
    return std::make_unique<Batch>(*this, queries);
  }

 private:
  class Batch final : public PreparedBatch {
   public:
    Batch(const NucleotideEngine& engine, std::span<const Query> queries)
        : engine_(engine), queries_(queries), batch_(prepare_dna(engine.setup_, queries)) {}

    void scan(const ScanContext& context, Shortlist& shortlist) override {
      if (!engine_.device_) engine_.device_ = context.backend.make_dna_search();
      BestHits best(engine_.setup_.settings(), shortlist);
      engine_.device_->set_queries(engine_.setup_.rules(), batch_.value().packed, context.shard.letters());
      SplitRecords split;
      context.for_each_slab([&](const LoadedSlab& slab) {
        std::unique_ptr<SlabSubjects>& subjects = engine_.slab_subjects_[slab.plan];
        if (!subjects) subjects = std::make_unique<SlabSubjects>(slab, engine_.selection_);
        DnaScan(batch_.value(), *engine_.device_, best, context).scan(*slab.content, *subjects);
        for (const auto& [ordinal, letters] : subjects->parts()) split[ordinal].push_back(letters);
        if (!context.memory.resident) engine_.slab_subjects_.clear();
      });
      scan_split_records(split, context, best);
      batch_.reset();
    }

   private:
    void scan_split_records(const SplitRecords& split, const ScanContext& context, BestHits& best) {
      kernels::DnaSearch& device = *engine_.device_;
      std::vector<bool> has_query(queries_.size(), true);
      for (const auto& [ordinal, parts] : split) {
        const RecordSpan record = engine_.database_.span_of(ordinal);
        std::vector<bool> is_own = share_of_queries(record, parts, queries_.size());
        if (std::ranges::count(is_own, true) == 0) continue;
        if (is_own != has_query) {
          has_query = std::move(is_own);
          batch_.emplace(prepare_dna(engine_.setup_, queries_, has_query));
          device.set_queries(engine_.setup_.rules(), batch_.value().packed, record.length);
        }
        RecordSubject subject(engine_.database_, ordinal, batch_.value().packed.longest, device,
                              context.shard.spare_slab(context.backend),
                              kBasesPerByte * context.memory.translated_letters);
        DnaScan(batch_.value(), device, best, context).scan(subject);
      }
    }

    static constexpr std::uint64_t kBasesPerByte = 4;

    const NucleotideEngine& engine_;
    std::span<const Query> queries_;
    std::optional<DnaBatch> batch_;
  };

  const Database& database_;
  const Selection& selection_;
  NucleotideSetup setup_;
  // Kept from batch to batch; one is scanned at a time.
  mutable std::unique_ptr<kernels::DnaSearch> device_;
  mutable std::map<const SlabPlan*, std::unique_ptr<SlabSubjects>> slab_subjects_;
};

}  // namespace

std::unique_ptr<Engine> make_nucleotide_engine(const Settings& settings, const Database& database,
                                               const Selection& selection) {
  return std::make_unique<NucleotideEngine>(settings, database, selection);
}

}  // namespace shardblast
