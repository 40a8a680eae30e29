#include "kernels/protein_scan/cuda/scanner.hpp"

#include "kernels/common/stopwatch.hpp"
#include "kernels/common/stretches.hpp"

namespace shardblast::kernels::cuda {
ProteinScanner::ProteinScanner(const Gpu& gpu, const GpuSettings& settings)
    : dense_filter_(gpu, settings),
      spaced_filter_(gpu, settings.scratch_bytes),
      scorer_(gpu, settings.score, settings.scratch_bytes) {}

ScanCounts ProteinScanner::scan_spaced(const ProteinScan& scan, const DeviceSlab& slab,
                                       const PairSink& sink) {
  ScanCounts counts;
  Stopwatch watch;
  const OrderedSubjects subjects = order_.arrange(slab, scan.threshold_slope, stream_);
  const SeedTable& table =
      seed_table_.get(scan, [&] { return spaced_filter_.index(scan, scratch_, stream_); });
  const bool are_short = !table.queries.by_position && longest_of(scan.queries) <= kLongestShortQuery;
  cover_in_stretches(0, subjects.count, [&](std::uint32_t begin, std::uint32_t end) {
    const auto passed =
        spaced_filter_.filter(scan, table, subjects, {begin, end},
                              are_short ? PairOrder::kBySubject : PairOrder::kByQuery, scratch_, stream_);
    counts.filter_seconds += watch.lap();
    if (!passed) return false;
    if (are_short) {
      scorer_.score_short(scan, table, subjects, *passed, stream_, sink, counts);
    } else {
      scorer_.score(scan, subjects, *passed, scratch_, stream_, sink, counts);
    }
    counts.score_seconds += watch.lap();
    return true;
  });
  return counts;
}

ScanCounts ProteinScanner::scan(const ProteinScan& scan, const DeviceSlab& slab, const PairSink& sink) {
  ScanCounts counts;
  if (scan.queries.empty() || slab.size() == 0) return counts;
  if (scan.seed_shapes > 0) return scan_spaced(scan, slab, sink);
  Stopwatch watch;
  const OrderedSubjects subjects = order_.arrange(slab, scan.threshold_slope, stream_);
  const BitMatrix bits = dense_filter_.run(scan, subjects, slab.byte_count(), scorer_, scratch_, stream_);
  stream_.wait();
  counts.filter_seconds = watch.lap();
  scorer_.score(scan, subjects, MarkedSurvivors(bits), scratch_, stream_, sink, counts);
  counts.score_seconds = watch.lap();
  return counts;
}

}  // namespace shardblast::kernels::cuda
