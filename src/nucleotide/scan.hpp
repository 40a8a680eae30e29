// Takes a batch through a rank's records: finds their seeds, and aligns the pairs that can be among the best.
#pragma once

#include <cstdint>
#include <span>

#include "nucleotide/batch.hpp"
#include "nucleotide/best_hits.hpp"
#include "nucleotide/held_subjects.hpp"
#include "search/engine.hpp"

namespace shardblast {

class DnaScan {
 public:
  DnaScan(const DnaBatch& batch, kernels::DnaSearch& device, BestHits& best, const ScanContext& context);

  void scan(const kernels::Slab& slab, SlabSubjects& subjects);
  void scan(RecordSubject& subject);

 private:
  /// Brings a band of a record's diagonals to the device; moves `origin` to where that starts in the record.
  using HoldBand = std::function<kernels::Region(std::uint64_t band, std::uint64_t& origin)>;

  std::optional<kernels::Survey> survey(const kernels::Region& region, std::uint64_t most_words,
                                        std::span<const std::uint32_t> room,
                                        std::span<const std::int32_t> least_bounds);
  bool scan_records(const kernels::Region& region, HeldRecords& subjects);
  void scan_one_record(HeldRecords& subjects, std::uint64_t bands, const HoldBand& hold);
  bool add_band_seeds(const kernels::Region& band, std::uint64_t origin,
                      std::vector<kernels::Segment>& seeds);
  void keep(std::span<const kernels::SeededPair> pairs, std::span<Hit> hits,
            std::span<std::int32_t> least_bounds);
  void align(kernels::SeededPairs found, HeldRecords& subjects, std::span<std::int32_t> least_bounds);

  const DnaBatch& batch_;
  kernels::DnaSearch& device_;
  BestHits& best_;
  const ScanContext& context_;
  RankRecord& record_;
  std::uint64_t most_seeds_;  ///< on the host at once, unless one query has more in one record
  std::uint64_t most_words_;
};

}  // namespace shardblast
