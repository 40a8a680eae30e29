#include "protein/scan.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numbers>
#include <numeric>

#include "kernels/block_filter/contract.hpp"
#include "kernels/spaced_filter/contract.hpp"
#include "protein/filter_choice.hpp"

namespace shardblast {
namespace {

std::int32_t as_term(double nats, double lambda) {
  return static_cast<std::int32_t>(std::lround((1 << kernels::kTermBits) * nats / lambda));
}

/// In parallel, because a GPU waits for it. The pairs' queries count from `first`. Returns how many were
/// taken.
std::uint64_t take_all(std::span<const kernels::ScoredPair> pairs, std::size_t first,
                       std::span<const std::uint32_t> owners, const TakePair& take) {
  constexpr std::size_t kPairsPerBucket = 2048;
  constexpr std::size_t kSlice = 1 << 14;  // which is sorted within the cache
  const std::size_t buckets = divide_up(pairs.size(), kPairsPerBucket);
  const std::uint64_t per_owner = (std::uint64_t{buckets} << 32) / (owners.back() + 1);
  const auto bucket_of = [&](const kernels::ScoredPair& pair) {
    return owners[first + pair.query] * per_owner >> 32;
  };
  /// A slice's pairs by bucket, and where each bucket starts.
  struct Sorted {
    std::vector<std::uint16_t> order;
    std::vector<std::uint16_t> starts;
  };
  std::vector<Sorted> slices(divide_up(pairs.size(), kSlice));
  const auto sort_slice = [&](std::size_t number) {
    const auto slice = pairs.subspan(number * kSlice, std::min(kSlice, pairs.size() - number * kSlice));
    auto& [order, starts] = slices[number];
    order.resize(slice.size());
    starts.resize(buckets + 1);
    for (const kernels::ScoredPair& pair : slice) ++starts[bucket_of(pair)];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (std::size_t at = 0; at < slice.size(); ++at)
      order[--starts[bucket_of(slice[at])]] = static_cast<std::uint16_t>(at);
  };
  std::atomic<std::uint64_t> taken = 0;
  const auto take_bucket = [&](std::size_t bucket) {
    std::uint64_t count = 0;
    for (std::size_t number = 0; number < slices.size(); ++number) {
      const auto& [order, starts] = slices[number];
      for (std::size_t at = starts[bucket]; at < starts[bucket + 1]; ++at) {
        kernels::ScoredPair pair = pairs[number * kSlice + order[at]];
        pair.query += first;
        count += static_cast<int>(take(pair));
      }
    }
    taken += count;
  };
  // The CPU back end calls with a lock held, so this thread must not take up its other tasks.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::size_t{0}, slices.size(), sort_slice);
    tbb::parallel_for(std::size_t{0}, buckets, take_bucket);
  });
  return taken;
}

/// On the CPU. Batches are sized for the filter, and without it one takes minutes.
std::size_t queries_between_polls(std::span<const kernels::ScanQuery> queries, std::uint64_t subject_letters,
                                  std::size_t threads) {
  constexpr std::uint64_t kCellsPerThread = 2'000'000'000;
  constexpr std::size_t kQueriesPerThread = 4;  // so that few threads idle at a group's end
  std::size_t count = 0;
  for (std::uint64_t cells = 0; count < queries.size(); ++count) {
    if (cells >= kCellsPerThread * threads && count > kQueriesPerThread * (threads - 1)) break;
    if (!queries[count].filter_term) cells += queries[count].profile.size() * subject_letters;
  }
  return count;
}

}  // namespace

BatchLimits block_filter_batches(const ScanResources& resources) {
  // A sixth of a second of a GPU, or two of the cores; and enough panels that little of them is empty.
  const double cells = resources.on_gpu ? 8e12 : 3e11 * resources.threads;
  const auto letters = static_cast<std::uint64_t>(
      std::clamp(cells / static_cast<double>(resources.shard_letters + 1), 0x1p13, 0x1p18));
  return {
      .least_letters = letters,
      .most_letters = resources.on_gpu ? std::clamp<std::uint64_t>(8 * letters, 1 << 16, 1 << 18) : letters};
}

std::uint64_t ScannedQueries::next_name() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

ResidueScan::ResidueScan(const Settings& settings, const Substitution& matrix, GapCosts gaps,
                         std::uint64_t database_residues)
    : gaps_(gaps),
      slope_(as_term(std::numbers::ln2, matrix.lambda)),
      is_default_(settings.sensitivity == Sensitivity::kDefault && settings.task == Task::kPlain),
      has_profiles_(settings.profile.has_value()) {
  const FilterChoice filter = choose_filter(settings, matrix, database_residues);
  if (filter.level) level_ = as_term(*filter.level, matrix.lambda);
  seed_shapes_ = filter.seed_shapes;
  if (filter.band) {
    band_level_ = as_term(filter.band->level, matrix.lambda);
    band_lead_ = static_cast<std::uint8_t>(std::lround(filter.band->lead / matrix.lambda));
  }
}

/// A profile; and for each shape an entry and up to four buckets.
std::uint64_t ResidueScan::bytes_per_residue() const {
  return has_profiles_ ? kBytesPerProfileLetter : 32 + std::uint64_t{32} * seed_shapes_;
}

ScanNeeds ResidueScan::needs() const {
  // With room for a batch's last query and its tiles' overlaps, so that one scan takes it.
  return {.bytes_per_query_letter = bytes_per_residue() * 5 / 4};
}

BatchLimits ResidueScan::batch_limits(const ScanResources& resources) const {
  // Each batch costs a look-up for every letter of the shard, however small it is.
  if (seed_shapes_ > 0)
    return {.least_letters = resources.on_gpu ? 1U << 19 : 1U << 21,
            .most_letters = resources.on_gpu ? 1U << 22 : 1U << 21};
  return block_filter_batches(resources);
}

bool ResidueScan::wants_fast_task(std::uint64_t query_residues, std::uint64_t subject_residues) const {
  constexpr std::uint64_t kSmallProteome = 1'000'000;
  constexpr double kSecondsOfOneGpu = 1e14;  // in cells
  return is_default_ && query_residues >= kSmallProteome &&
         static_cast<double>(query_residues) * static_cast<double>(subject_residues) >= kSecondsOfOneGpu;
}

kernels::ScanQuery ResidueScan::query(const Profile& profile, std::int32_t lowest_score) const {
  if (!level_) return {profile, std::nullopt, lowest_score};
  constexpr std::size_t kShortestForBands = 160;  // for less, Smith-Waterman costs no more than a band
  const std::int32_t term = kernels::length_term(static_cast<std::uint32_t>(profile.size()), slope_);
  if (band_lead_ == 0 || profile.size() < kShortestForBands) return {profile, *level_ + term, lowest_score};
  return {profile, band_level_ + term, lowest_score, band_lead_};
}

std::size_t ResidueScan::queries_at_once(std::span<const kernels::ScanQuery> queries, std::uint64_t subjects,
                                         const MemoryPlan& memory) const {
  if (seed_shapes_ == 0)
    queries = queries.first(std::clamp<std::uint64_t>(memory.most_pairs / subjects, 1, queries.size()));
  const std::uint64_t most_letters =
      std::min(memory.query_bytes / bytes_per_residue(), kernels::kMostSpacedLetters);
  std::size_t count = 1;
  for (std::uint64_t letters = queries.front().profile.size(); count < queries.size(); ++count) {
    letters += queries[count].profile.size();
    if (letters > most_letters) break;
  }
  return count;
}

void ResidueScan::scan(const ScannedQueries& scanned, const ScannedSubjects& subjects,
                       const ScanContext& context, Shortlist& shortlist, const TakePair& take) const {
  RankRecord& record = context.record;
  const auto queries =
      std::span(scanned.queries)
          .first(std::ranges::lower_bound(scanned.owners, shortlist.queries()) - scanned.owners.begin());
  for (std::size_t first = 0, count = 0; first < queries.size(); first += count) {
    context.poll();
    count = queries_at_once(queries.subspan(first), subjects.count, context.memory);
    if (!context.backend.aligns_in_bulk())
      count = queries_between_polls(queries.subspan(first, count), subjects.letters,
                                    std::max<std::size_t>(record.threads, 1));
    const auto sink = [&](std::span<const kernels::ScoredPair> pairs) {
      const std::size_t at_once =
          std::clamp<std::size_t>(context.memory.candidate_bytes / 1024, 1 << 14, 1 << 20);
      for (std::size_t done = 0; done < pairs.size(); done += at_once) {
        record.survivors.score += take_all(pairs.subspan(done, std::min(at_once, pairs.size() - done)), first,
                                           scanned.owners, take);
        shortlist.make_room();
      }
    };
    const kernels::ScanCounts counts = context.backend.scan_proteins(
        {queries.subspan(first, count), gaps_, slope_, seed_shapes_, {scanned.name, first}}, subjects.slab,
        sink);
    record.seconds.filter += counts.filter_seconds;
    record.seconds.score += counts.score_seconds;
    record.survivors.filter += counts.survivors;
    record.score_cells += counts.scored_cells;
  }
  record.survivors.pairs += queries.size() * subjects.count;
  for (const kernels::ScanQuery& query : queries) {
    if (query.filter_term) record.filter_cells += query.profile.size() * subjects.letters;
  }
}

}  // namespace shardblast
