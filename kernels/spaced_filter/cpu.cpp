// Each load depends on the one before and misses the cache, so a stretch of the subject goes through in
// steps, and each step prefetches for the next. Highway compiles it for processors with a population count.
#include "kernels/spaced_filter/cpu.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "kernels/block_filter/contract.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/spaced_filter/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shardblast::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr std::uint32_t kStretch = 32;

struct Probe {
  ClassPlanes classes;
  std::uint32_t shape;
  std::uint32_t position;
  std::uint32_t first;  ///< the bucket, and then its first entry
  std::uint32_t end;
};

struct Match {
  std::uint32_t query_position;  ///< among the joined letters
  std::uint32_t subject_position;
};

int gapless_score(const JoinedRows queries, const QuerySpan& query, Letters subject, Match match) {
  const std::int64_t i = match.query_position - query.start;
  const std::int64_t j = match.subject_position;
  const auto before = std::min<std::int64_t>({kGaplessLead, i, j});
  const auto after =
      std::min<std::int64_t>({kGaplessCells - kGaplessLead, query.length - i, std::ssize(subject) - j});
  const Letter* letters = subject.data() + j;
  int sum = 0;
  int lowest = 0;
  int best = 0;
  for (std::int64_t at = -before; at < after; ++at) {
    sum += queries[static_cast<std::uint32_t>(match.query_position + at)].scores[letters[at]];
    lowest = std::min(lowest, sum);
    best = std::max(best, sum - lowest);
  }
  return best;
}

class SubjectScan {
 public:
  SubjectScan(const ProteinScan& scan, const SeedTable& table, Letters subject, std::uint8_t* has_passed,
              std::vector<std::uint32_t>& passed)
      : rows_(table.queries.profiles.view()),
        table_(table),
        subject_(subject),
        length_(static_cast<std::uint32_t>(subject.size())),
        term_(length_term(length_, scan.threshold_slope)),
        window_(SeedWindow::at(subject.data(), length_, -1)),
        has_passed_(has_passed),
        passed_(passed) {}

  void run() {
    for (std::uint32_t first = 0; first < length_; first += kStretch) {
      const std::span<Probe> probes = hash(first, std::min(first + kStretch, length_));
      for (const Probe& probe : open_buckets(probes)) walk(probe);
    }
    test_matches();
  }

 private:
  std::span<Probe> hash(std::uint32_t first, std::uint32_t end) {
    const SeedBuckets buckets = table_.buckets;
    SeedWindow window = window_;
    Probe* next = probes_;
    for (std::uint32_t position = first; position < end; ++position) {
      window.push(seed_code(subject_.data(), length_, position + SeedWindow::kAhead));
      for (std::uint32_t shape = 0; shape < buckets.shape_count; ++shape) {
        const std::uint32_t bucket = buckets.of(window.classes, shape);
        __builtin_prefetch(&table_.firsts[bucket]);
        *next = {window.classes, buckets.shapes[shape], position, bucket, 0};
        next += (window.unseeded & buckets.shapes[shape]) == 0 ? 1 : 0;
      }
    }
    window_ = window;
    return {probes_, next};
  }

  /// Returns those that are not empty.
  std::span<Probe> open_buckets(std::span<Probe> probes) const {
    std::size_t kept = 0;
    for (Probe probe : probes) {
      probe.end = table_.firsts[probe.first + 1];
      probe.first = table_.firsts[probe.first];
      __builtin_prefetch(table_.entries.data() + probe.first);
      __builtin_prefetch(table_.entries.data() + probe.end);
      probes[kept] = probe;
      kept += probe.first < probe.end ? 1 : 0;
    }
    return probes.first(kept);
  }

  void walk(const Probe probe) {
    const SeedEntry* entries = table_.entries.data();
    for (std::uint32_t at = probe.first; at < probe.end; ++at) {
      if (!entries[at].passes_with(probe.classes, probe.shape)) continue;
      const std::uint32_t position = entries[at].position;
      __builtin_prefetch(&table_.queries.owners[position / kOwnedLetters]);
      __builtin_prefetch(rows_.letters + position);
      matches_[match_count_++] = {position, probe.position};
      if (match_count_ == std::size(matches_)) test_matches();
    }
  }

  void test_matches() {
    const JoinedQueries& queries = table_.queries;
    for (const Match& match : std::span(matches_, std::exchange(match_count_, 0))) {
      const std::uint32_t query = queries.owners[match.query_position / kOwnedLetters];
      if (has_passed_[query] != 0) continue;
      const QuerySpan& span = queries.spans[query];
      if (gapless_score(rows_, span, subject_, match) < filter_threshold(span.filter_term, term_)) continue;
      has_passed_[query] = 1;
      passed_.push_back(query);
    }
  }

  JoinedRows rows_;
  const SeedTable& table_;
  Letters subject_;
  std::uint32_t length_;
  std::int32_t term_;
  SeedWindow window_;
  std::uint8_t* has_passed_;
  std::vector<std::uint32_t>& passed_;
  Probe probes_[kStretch * kSeedShapes.size()];
  Match matches_[32];
  std::size_t match_count_ = 0;
};

void find_passing(const ProteinScan& scan, const SeedTable& table, Letters subject, std::uint8_t* has_passed,
                  std::vector<std::uint32_t>& passed) {
  SubjectScan(scan, table, subject, has_passed, passed).run();
}

}  // namespace
}  // namespace shardblast::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shardblast::kernels::cpu {
namespace {

/// Calls visit(bucket, entry) for each seed of one shape.
template <class Visit>
void for_each_seed(const SeedTable& table, std::uint32_t shape, const Visit& visit) {
  for (const QuerySpan& span : table.queries.spans) {
    const Letter* letters = table.queries.profiles.letters().data() + span.start;
    SeedWindow window = SeedWindow::at(letters, span.length, -1);
    for (std::uint32_t position = 0; position < span.length; ++position) {
      window.push(seed_code(letters, span.length, position + SeedWindow::kAhead));
      if (window.is_indexed(table.buckets.shapes[shape]))
        visit(table.buckets.of(window.classes, shape),
              SeedEntry{window.classes, span.start + position, least_agreeing(span.length)});
    }
  }
}

}  // namespace

HWY_EXPORT(find_passing);

SeedTable::SeedTable(const ProteinScan& scan)
    : queries(scan.queries), buckets(scan.seed_shapes, queries.profiles.size()), firsts(buckets.count() + 1) {
  tbb::parallel_for(0U, buckets.shape_count, [&](std::uint32_t shape) {
    for_each_seed(*this, shape, [&](std::uint32_t bucket, const SeedEntry& /*entry*/) { ++firsts[bucket]; });
  });
  std::inclusive_scan(firsts.begin(), firsts.end(), firsts.begin());
  entries.resize(firsts.back());
  tbb::parallel_for(0U, buckets.shape_count, [&](std::uint32_t shape) {
    for_each_seed(*this, shape,
                  [&](std::uint32_t bucket, const SeedEntry& entry) { entries[--firsts[bucket]] = entry; });
  });
}

std::span<const std::uint32_t> SpacedFilter::passing_queries(Letters subject) {
  for (const std::uint32_t query : passed_) has_passed_[query] = 0;
  passed_.clear();
  HWY_DYNAMIC_DISPATCH(find_passing)(scan_, table_, subject, has_passed_.data(), passed_);
  return passed_;
}

}  // namespace shardblast::kernels::cpu
#endif
