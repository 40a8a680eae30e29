#include "kernels/protein_scan/cuda/scanner.hpp"

#include "kernels/common/stopwatch.hpp"
#include "kernels/common/stretches.hpp"

namespace shardblast::kernels::cuda {
namespace {

FilterForm choose_form(const Gpu& gpu, FilterForm wanted) {
  const bool has_warpgroups = can_filter_with_warpgroups(gpu);
  if (wanted == FilterForm::kWgmma && !has_warpgroups) {
    throw Error(Fault::kInput, "the warpgroup filter needs a Hopper GPU and a build for sm_90a");
  }
  if (wanted == FilterForm::kMma && !can_filter_with_warps(gpu)) {
    throw Error(Fault::kInput, "the mma filter needs a GPU and a build for sm_80 or later");
  }
  if (wanted != FilterForm::kAuto) return wanted;
  if (has_warpgroups) return FilterForm::kWgmma;
  return can_filter_with_warps(gpu) ? FilterForm::kMma : FilterForm::kShared;
}

/// A filter fills the GPU until it ends, so it runs a few panels at a time. Final alignments get their turns
/// between those launches.
template <class P>
void in_slices(const FilterJob<P>& whole, std::uint64_t letters, const auto& launch) {
  constexpr std::uint64_t kCells = 800'000'000'000;
  const std::uint64_t panels = std::max<std::uint64_t>(kCells / P::kColumns / letters, 1);
  for (std::uint64_t first = 0; first < whole.panel_count; first += panels) {
    FilterJob<P> job = whole;
    job.panels += first;
    job.panel_count = static_cast<std::uint32_t>(std::min(panels, whole.panel_count - first));
    job.claimed += first;
    job.profiles.letters += first * P::kPositions;
    job.profiles.rows += job.profiles.by_position ? first * P::kPositions : 0;
    launch(job);
  }
}

}  // namespace

ProteinScanner::ProteinScanner(const Gpu& gpu, const GpuSettings& settings)
    : gpu_(gpu),
      form_(choose_form(gpu, settings.filter)),
      carry_bytes_(settings.scratch_bytes * 3 / 4),
      spaced_filter_(gpu, settings.scratch_bytes),
      scorer_(gpu, settings.score, settings.scratch_bytes) {}

template <class P>
FilterJob<P> ProteinScanner::make_job(const ProteinScan& scan, const OrderedSubjects& subjects,
                                      SurvivorBits bits, RowEncoding encode) {
  const HeldPanels& held = held_panels_.get(scan, [&] {
    const auto [panels, profiles] = pack_panels<P>(scan.queries, std::move(encode));
    panels_.upload(std::as_bytes(std::span(panels)), stream_);
    return HeldPanels{static_cast<std::uint32_t>(panels.size()), profiles_.upload(profiles, stream_)};
  });
  return {.subjects = subjects,
          .panels = reinterpret_cast<const P*>(panels_.get()),
          .panel_count = held.count,
          .claimed = claimed_.zeroed(held.count, stream_),
          .survivors = bits,
          .profiles = held.profiles};
}

SurvivorBits ProteinScanner::filter(const ProteinScan& scan, const OrderedSubjects& subjects,
                                    std::uint64_t letters) {
  const std::uint32_t words = divide_up(subjects.count, 32U);
  const SurvivorBits bits{survivor_words_.zeroed(scan.queries.size() * words, stream_), words};
  for (std::size_t query = 0; query < scan.queries.size(); ++query) {
    if (scan.queries[query].filter_term) continue;
    check(cudaMemsetAsync(bits.words + query * words, 0xff, words * sizeof(std::uint32_t), stream_.get()),
          "set memory");
  }
  if (std::ranges::none_of(scan.queries,
                           [](const ScanQuery& query) { return query.filter_term.has_value(); }))
    return bits;

  if (form_ == FilterForm::kShared) {
    in_slices(make_job<Panel>(scan, subjects, bits), letters,
              [&](const auto& job) { filter_in_shared_memory(job, gpu_, stream_); });
    return bits;
  }
  const InterleavedRows rows = interleaver_.interleave(subjects, scratch_, stream_);
  const CarryRoom room{scratch_, carry_bytes_};
  if (form_ == FilterForm::kWgmma) {
    in_slices(make_job<WarpgroupPanel>(scan, subjects, bits, fp8_filter_row), letters,
              [&](const auto& job) { filter_with_warpgroups(job, rows, room, gpu_, stream_); });
  } else {
    in_slices(make_job<WarpPanel>(scan, subjects, bits), letters,
              [&](const auto& job) { filter_with_warps(job, rows, room, gpu_, stream_); });
  }
  return bits;
}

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
  const SurvivorBits bits = filter(scan, subjects, slab.byte_count());
  stream_.wait();
  counts.filter_seconds = watch.lap();
  scorer_.score(scan, subjects, MarkedSurvivors(bits), scratch_, stream_, sink, counts);
  counts.score_seconds = watch.lap();
  return counts;
}

}  // namespace shardblast::kernels::cuda
