#include "kernels/dna_words/cuda/scanner.hpp"

#include <algorithm>

#include "kernels/common/stopwatch.hpp"
#include "kernels/common/stretches.hpp"

namespace shardblast::kernels::cuda {

SeedScanner::SeedScanner(const Gpu& gpu, std::uint64_t scratch_bytes)
    : gpu_(gpu),
      most_hits_(scratch_bytes / 2 / sizeof(WordHit)),
      most_seeds_(std::min<std::uint64_t>(kMostSeedsAtOnce, scratch_bytes / 2 / sizeof(Seed))) {}

SeedJob SeedScanner::prepare(const SeedScan& scan, const DeviceSlab& slab) {
  const PackedQueries queries(scan.queries);
  SeedTests tests = make_seed_tests(scan, queries);
  tests.words = words_.upload(queries.words, stream_);
  tests.query_of_word = query_of_word_.upload(queries.query_of_word, stream_);
  tests.places = places_.upload(queries.places, stream_);
  const WordTable table{bitmap_.zeroed(tests.shape.bitmap_words(), stream_),
                        firsts_.zeroed(tests.shape.buckets() + 1, stream_),
                        positions_.reserve(queries.positions())};
  build_word_table(tests, queries.positions(), table, scratch_, stream_);
  return {.tests = tests,
          .table = table,
          .subject = reinterpret_cast<const std::uint64_t*>(slab.bytes()),
          .subject_words = static_cast<std::uint32_t>(slab.byte_count() / sizeof(std::uint64_t)),
          .record_starts = slab.bounds(),
          .records = slab.size() + 1};
}

ScanCounts SeedScanner::scan(const SeedScan& scan, const DeviceSlab& slab, const SeedSink& sink) {
  ScanCounts counts;
  Stopwatch watch;
  SeedJob job = prepare(scan, slab);
  // One subject position has a seed for each query position at most.
  std::uint64_t query_positions = 1;
  for (const SeedQuery& query : scan.queries) query_positions += query.bases.size();
  std::vector<Seed> seeds;
  cover_in_stretches(
      kHaloBases, job.subject_words * kWordBases - kHaloBases, [&](std::uint32_t begin, std::uint32_t end) {
        const std::uint64_t least_room = end - begin == 1 ? query_positions : 1;
        job.begin = begin;
        job.end = end;
        job.capacity = std::max(most_hits_, least_room);
        job.hits = hits_.reserve(job.capacity);
        job.counts = counts_.zeroed(1, stream_);
        find_gapless_seeds(job, gpu_, stream_);
        const std::uint64_t hits = counts_.at(0, stream_).gapless;
        counts.filter_seconds += watch.lap();
        if (hits > job.capacity) return false;

        const std::uint64_t room = std::max(most_seeds_, least_room);
        keep_gapped_seeds(job, static_cast<std::uint32_t>(hits), seeds_.reserve(room), room, stream_);
        const std::uint64_t kept = counts_.at(0, stream_).gapped;
        seeds.resize(kept > room ? 0 : kept);
        seeds_.download(seeds, stream_);
        counts.score_seconds += watch.lap();
        if (kept > room) return false;
        counts.survivors += hits;
        sink(seeds, end);
        watch.lap();
        return true;
      });
  return counts;
}

}  // namespace shardblast::kernels::cuda
