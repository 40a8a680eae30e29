#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <numeric>

#include "kernels/common/stopwatch.hpp"
#include "kernels/dna_words/chance_seeds.hpp"
#include "kernels/dna_words/contract.hpp"
#include "kernels/dna_words/diagonal.hpp"

namespace shardblast::kernels::cpu {
namespace {

/// A list that many threads add to, a few items at a time.
template <class T>
class SharedList {
 public:
  explicit SharedList(std::uint64_t most) : most_(most) {}

  void add(std::vector<T>& items) {
    if (items.empty()) return;
    const std::scoped_lock lock(adding_);
    flooded_ = flooded_ || all_.size() + items.size() > most_;
    if (!flooded_) all_.insert(all_.end(), items.begin(), items.end());
    items.clear();
  }
  [[nodiscard]] bool flooded() const { return flooded_; }
  std::vector<T> release() { return std::move(all_); }

 private:
  std::uint64_t most_;
  std::mutex adding_;
  std::atomic<bool> flooded_ = false;
  std::vector<T> all_;
};

class WordTable {
 public:
  explicit WordTable(const WordLookup& lookup)
      : lookup_(lookup), bitmap_(lookup.shape.bitmap_words()), firsts_(lookup.shape.buckets() + 1) {
    const WordTableShape& shape = lookup.shape;
    // A stretch's keys are found first, so that the cache misses of its updates overlap.
    const auto for_each_key = [&](const auto& visit) {
      constexpr std::uint32_t kStretch = 512;
      tbb::parallel_for(std::uint32_t{0}, shape.entries, kStretch, [&](std::uint32_t first) {
        std::array<std::pair<std::uint32_t, std::uint32_t>, kStretch> keys;
        std::size_t count = 0;
        for (std::uint32_t entry = first; entry < std::min(first + kStretch, shape.entries); ++entry) {
          auto& [position, bit] = keys[count];
          position = entry * shape.query_stride;
          if (!lookup.has_key(position, bit)) continue;
          __builtin_prefetch(&firsts_[shape.bucket_of(bit)], 1);
          __builtin_prefetch(&bitmap_[bit / 32], 1);
          ++count;
        }
        for (const auto& [position, bit] : std::span(keys).first(count))
          visit(position, bit, std::atomic_ref(firsts_[shape.bucket_of(bit)]));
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

  /// The words that start in the region's subject positions, which are a part of the whole's.
  void scan(const DnaSequences& sequences, const Region& region, SharedList<std::uint64_t>& keys) const {
    const PackedBases subject = sequences.subjects.packed;
    std::vector<std::uint64_t> found;
    const auto keep = [&](WordHit hit) {
      constexpr std::size_t kKeysAtOnce = 4096;
      if (lookup_.lies_in(region, hit)) found.push_back(hit.key());
      if (found.size() == kKeysAtOnce) keys.add(found);
    };
    scan_samples(subject, region, keys, keep);
    const auto scan_start = [&](std::uint32_t start) {
      for (std::uint32_t offset = 0; offset < lookup_.shape.query_stride; ++offset) {
        for (const std::uint32_t position : positions(lookup_.shape.bit_of(subject.at(start + offset)))) {
          if (const WordHit hit{position - offset, start}; lookup_.accept_at_start(subject, hit)) keep(hit);
        }
      }
    };
    const std::span bounds(sequences.bounds, sequences.records);
    for (auto start = std::ranges::lower_bound(bounds, region.subject_begin);
         start != bounds.end() && *start < region.subject_end; ++start) {
      if (start[1] > *start) scan_start(*start);
    }
    const CodeRuns masks = sequences.subject_masks;
    for (std::uint32_t at = masks.after(region.subject_begin - 1);
         at < masks.count && masks.runs[at].end < region.subject_end; ++at)
      scan_start(masks.runs[at].end);
    keys.add(found);
  }

  [[nodiscard]] const WordLookup& lookup() const { return lookup_; }

 private:
  [[nodiscard]] std::span<const std::uint32_t> positions(std::uint32_t bit) const {
    const std::uint32_t bucket = lookup_.shape.bucket_of(bit);
    return {positions_.data() + firsts_[bucket], positions_.data() + firsts_[bucket + 1]};
  }

  /// In rounds, each step for a whole round at once, so that its cache misses overlap.
  template <class Keep>
  void scan_samples(PackedBases subject, const Region& region, const SharedList<std::uint64_t>& keys,
                    const Keep& keep) const {
    constexpr std::size_t kRound = 256;
    const WordTableShape shape = lookup_.shape;
    const std::uint32_t first_position = lookup_.strands[std::size_t{2} * region.query_begin].begin;
    const std::uint32_t last_position = lookup_.strands[std::size_t{2} * region.query_end - 1].end;
    std::array<std::uint32_t, kRound> samples{};
    std::array<std::uint32_t, kRound> bits{};
    std::array<std::span<const std::uint32_t>, kRound> buckets;
    const std::uint32_t last = region.subject_end + shape.period() - 1;
    for (std::uint32_t sample = region.subject_begin; sample < last && !keys.flooded();) {
      std::size_t count = 0;
      for (std::size_t step = 0; step < kRound && sample < last; ++step, sample += shape.subject_stride) {
        const std::uint32_t bit = shape.bit_of(subject.at(sample));
        samples[count] = sample;
        bits[count] = bit;
        count += bitmap_[bit / 32] >> bit % 32 & 1;
      }
      for (std::size_t at = 0; at < count; ++at) {
        buckets[at] = positions(bits[at]);
        __builtin_prefetch(buckets[at].data());
      }
      for (std::size_t at = 0; at < count && !keys.flooded(); ++at) {
        for (const std::uint32_t position : buckets[at]) {
          WordHit hit{position, samples[at]};
          if (position >= first_position && position < last_position && lookup_.accept_sampled(subject, hit))
            keep(hit);
        }
      }
    }
  }

  WordLookup lookup_;
  std::vector<std::uint32_t> bitmap_;
  std::vector<std::uint32_t> firsts_;
  std::vector<std::uint32_t> positions_;
};

class Finder final : public SeedFinder {
 public:
  Finder(const DnaRules& rules, const PackedQueries& queries, std::uint64_t subject_bases) : rules_(rules) {
    for (const WordLookup& lookup : make_lookups(rules, queries, subject_bases)) tables_.emplace_back(lookup);
  }

  [[nodiscard]] std::optional<FoundSeeds> find(const DnaSequences& sequences, const Region& region,
                                               std::uint64_t most_words) const override {
    constexpr std::uint32_t kBasesPerTask = 1 << 16;
    Stopwatch watch;
    SharedList<std::uint64_t> shared_keys(most_words);
    tbb::parallel_for(region.subject_begin, region.subject_end, kBasesPerTask, [&](std::uint32_t first) {
      Region part = region;
      part.subject_begin = first;
      part.subject_end = std::min(first + kBasesPerTask, region.subject_end);
      for (const WordTable& table : tables_) {
        if (!shared_keys.flooded()) table.scan(sequences, part, shared_keys);
      }
    });
    if (shared_keys.flooded()) return std::nullopt;
    std::vector<std::uint64_t> keys = shared_keys.release();
    ScanCounts counts{.filter_seconds = watch.lap(), .survivors = keys.size()};

    tbb::parallel_sort(keys);
    SharedList<Segment> seeds(UINT64_MAX);
    tbb::parallel_for(
        tbb::blocked_range<std::size_t>(0, keys.size(), 1024),
        [&](const auto& range) {
          std::vector<Segment> found;
          std::array<ChanceCell, kChanceColumns> cells{};
          for (std::size_t at = range.begin(); at < range.end(); ++at) {
            find_seeds_from(rules_, sequences, tables_.front().lookup(), keys.data(), keys.size(), at,
                            [&](const Segment& seed) {
                              if (may_reach_cutoff<1>(rules_, sequences, seed, cells.data()))
                                found.push_back(seed);
                            });
          }
          seeds.add(found);
        },
        tbb::simple_partitioner());
    counts.score_seconds = watch.lap();
    return FoundSeeds{seeds.release(), counts};
  }

 private:
  const DnaRules& rules_;
  std::vector<WordTable> tables_;
};

}  // namespace

std::unique_ptr<SeedFinder> make_seed_finder(const DnaRules& rules, const PackedQueries& queries,
                                             std::uint64_t subject_bases) {
  return std::make_unique<Finder>(rules, queries, subject_bases);
}

}  // namespace shardblast::kernels::cpu
