#include "kernels/dna_words/cpu.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <numeric>

#include "kernels/common/stopwatch.hpp"
#include "kernels/common/stretches.hpp"
#include "kernels/dna_words/steps.hpp"

namespace shardblast::kernels::cpu {
namespace {

class WordTable {
 public:
  WordTable(const SeedTests& tests, std::uint32_t positions)
      : shape_(tests.shape), bitmap_(shape_.bitmap_words()), firsts_(shape_.buckets() + 1) {
    const auto for_each_key = [&](const auto& visit) {
      tbb::parallel_for(std::uint32_t{0}, positions, [&](std::uint32_t position) {
        if (std::uint32_t bit = 0; tests.has_key(position, bit))
          visit(position, bit, std::atomic_ref(firsts_[shape_.bucket_of(bit)]));
      });
    };
    for_each_key([&](std::uint32_t /*position*/, std::uint32_t bit, auto count) {
      std::atomic_ref(bitmap_[bit / 32]).fetch_or(1U << bit % 32, std::memory_order_relaxed);
      count.fetch_add(1, std::memory_order_relaxed);
    });
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    positions_.resize(firsts_.back());
    for_each_key([&](std::uint32_t position, std::uint32_t /*bit*/, auto end) {
      positions_[end.fetch_sub(1, std::memory_order_relaxed) - 1] = position;
    });
  }

  [[nodiscard]] bool has(std::uint32_t bit) const { return (bitmap_[bit / 32] >> bit % 32 & 1) != 0; }

  [[nodiscard]] std::span<const std::uint32_t> positions(std::uint32_t bit) const {
    const std::uint32_t bucket = shape_.bucket_of(bit);
    return {positions_.data() + firsts_[bucket], positions_.data() + firsts_[bucket + 1]};
  }

 private:
  WordTableShape shape_;
  std::vector<std::uint32_t> bitmap_;
  std::vector<std::uint32_t> firsts_;
  std::vector<std::uint32_t> positions_;
};

/// Finds the seeds that start in one stretch of the slab, or gives up when there are too many.
class StretchScan {
 public:
  StretchScan(const SeedTests& tests, const WordTable& table, const HostSlab& slab, std::size_t most_seeds)
      : tests_(tests), table_(table), slab_(slab), subject_{slab.words()}, most_seeds_(most_seeds) {}

  void scan(std::uint32_t begin, std::uint32_t end) {
    std::vector<Seed> found;
    std::uint64_t survivors = 0;
    const auto keep = [&](WordHit hit) {
      ++survivors;
      if (!tests_.passes_gapped(subject_, hit)) return;
      found.push_back(tests_.seed_of(hit));
      ++count_;
    };
    scan_samples(begin, end, keep);
    const auto starts = slab_.bounds();
    for (auto start = std::ranges::lower_bound(starts, begin);
         start != starts.end() && *start < end && !flooded(); ++start) {
      if (start != starts.begin() && start[-1] == *start) continue;
      for (const std::uint32_t position : table_.positions(tests_.shape.bit_of(subject_.at(*start)))) {
        if (tests_.accept_at_record_start(subject_, {position, *start})) keep({position, *start});
      }
    }
    const std::scoped_lock lock(adding_);
    seeds_.insert(seeds_.end(), found.begin(), found.end());
    survivors_ += survivors;
  }

  [[nodiscard]] bool flooded() const { return count_ > most_seeds_; }
  [[nodiscard]] const std::vector<Seed>& seeds() const { return seeds_; }
  [[nodiscard]] std::uint64_t survivors() const { return survivors_; }

 private:
  /// In rounds, each step for a whole round at once, so that its cache misses overlap.
  template <class Keep>
  void scan_samples(std::uint32_t begin, std::uint32_t end, const Keep& keep) const {
    constexpr std::size_t kRound = 256;
    const WordTableShape shape = tests_.shape;
    std::array<std::uint32_t, kRound> samples{};
    std::array<std::uint32_t, kRound> bits{};
    std::array<std::span<const std::uint32_t>, kRound> buckets;
    const std::uint32_t last = end + shape.stride - 1;
    for (std::uint32_t sample = begin; sample < last && !flooded();) {
      std::size_t count = 0;
      for (std::size_t step = 0; step < kRound && sample < last; ++step, sample += shape.stride) {
        const std::uint32_t bit = shape.bit_of(subject_.at(sample));
        samples[count] = sample;
        bits[count] = bit;
        count += static_cast<std::size_t>(table_.has(bit));
      }
      for (std::size_t at = 0; at < count; ++at) {
        buckets[at] = table_.positions(bits[at]);
        __builtin_prefetch(buckets[at].data());
      }
      for (std::size_t at = 0; at < count && !flooded(); ++at) {
        for (const std::uint32_t position : buckets[at]) {
          WordHit hit{position, samples[at]};
          if (tests_.accept_sampled(subject_, hit) && hit.subject >= begin && hit.subject < end) keep(hit);
        }
      }
    }
  }

  const SeedTests& tests_;
  const WordTable& table_;
  const HostSlab& slab_;
  PackedBases subject_;
  std::size_t most_seeds_;
  std::atomic<std::size_t> count_ = 0;
  std::mutex adding_;
  std::vector<Seed> seeds_;
  std::uint64_t survivors_ = 0;
};

}  // namespace

ScanCounts find_seeds(const SeedScan& scan, const HostSlab& slab, const SeedSink& sink,
                      std::size_t most_seeds) {
  constexpr std::uint32_t kBasesPerTask = 1 << 16;
  ScanCounts counts;
  Stopwatch watch;
  const PackedQueries queries(scan.queries);
  const SeedTests tests = make_seed_tests(scan, queries);
  const WordTable table(tests, queries.positions());
  const auto last = static_cast<std::uint32_t>(4 * slab.bytes().size()) - kHaloBases;
  cover_in_stretches(kHaloBases, last, [&](std::uint32_t begin, std::uint32_t end) {
    StretchScan stretch(tests, table, slab, end - begin == 1 ? SIZE_MAX : most_seeds);
    tbb::parallel_for(begin, end, kBasesPerTask, [&](std::uint32_t first) {
      stretch.scan(first, std::min(first + kBasesPerTask, end));
    });
    if (stretch.flooded()) return false;
    counts.survivors += stretch.survivors();
    counts.filter_seconds += watch.lap();
    sink(stretch.seeds(), end);
    watch.lap();
    return true;
  });
  return counts;
}

}  // namespace shardblast::kernels::cpu
