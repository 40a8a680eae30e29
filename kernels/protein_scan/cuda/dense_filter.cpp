#include "kernels/protein_scan/cuda/dense_filter.hpp"

#include <algorithm>

namespace shardblast::kernels::cuda {
namespace {

constexpr std::size_t kMostCarryBytes = 32 << 20;
/// Enough that a launch of the band filter has many tasks for each warp.
constexpr std::size_t kMostMarkWords = 40 << 20;
constexpr std::uint32_t kGroupWords = kGroupRows / 32;
constexpr std::size_t kLeastMarkWords = std::size_t{WarpgroupPanel::kStripes} * kGroupWords;
/// A word of marks takes at most half a word for its task.
constexpr std::size_t kBytesPerMarkWord = 6;
static_assert(kMarksPerTask == 64 && kGroupRows % kMarksPerTask == 0);

FilterForm choose_filter_form(const Gpu& gpu, FilterForm wanted) {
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

/// So many of a job's panels, from `first` on.
template <class P>
FilterJob<P> with_panels(FilterJob<P> job, std::size_t first, std::size_t most) {
  job.panels += first;
  job.panel_count = static_cast<std::uint32_t>(std::min(most, job.panel_count - first));
  job.claimed += first;
  job.profiles.letters += first * P::kPositions;
  job.profiles.rows += job.profiles.by_position ? first * P::kPositions : 0;
  return job;
}

/// A filter fills the GPU until it ends, so it runs a few panels at a time. Final alignments get their turns
/// between those launches.
template <class P>
void in_slices(const FilterJob<P>& whole, std::uint64_t letters, const auto& launch) {
  constexpr std::uint64_t kCells = 800'000'000'000;
  const std::uint64_t panels = std::max<std::uint64_t>(kCells / P::kColumns / letters, 1);
  for (std::uint64_t first = 0; first < whole.panel_count; first += panels) {
    FilterJob<P> job = with_panels(whole, first, panels);
    job.marks.words = whole.marks.row(first * P::kStripes);
    launch(job);
  }
}

}  // namespace

struct DenseFilter::Call {
  const ProteinScan& scan;
  const OrderedSubjects& subjects;
  std::uint64_t letters;
  const SurvivorScorer::HeldProfile& profile;
  ScoreForm score_form;
  BitMatrix survivors;
  std::uint32_t* mark_room;
  const Stream& stream;
};

DenseFilter::DenseFilter(const Gpu& gpu, const GpuSettings& settings)
    : gpu_(gpu),
      form_(choose_filter_form(gpu, settings.filter)),
      carry_bytes_(std::clamp<std::size_t>(settings.scratch_bytes / 2, kLeastCarryRoom, kMostCarryBytes) /
                   kLeastCarryRoom * kLeastCarryRoom),
      mark_words_(std::clamp<std::size_t>(settings.scratch_bytes / 4 / kBytesPerMarkWord, kLeastMarkWords,
                                          kMostMarkWords)) {}

template <class P>
DenseFilter::HeldPanels DenseFilter::upload_panels(const Call& call, RowEncoding encode) {
  const auto [panels, profiles, starts] = pack_panels<P>(call.scan.queries, std::move(encode));
  std::vector<Stripe> stripes;
  for (std::size_t index = 0; index < panels.size(); ++index) {
    const P& panel = panels[index];
    for (std::uint32_t column = 0; column < P::kColumns; column += kStripe) {
      const std::uint32_t segment = column / P::kSegmentColumns;
      const std::uint32_t query = panel.query[segment];
      stripes.push_back(
          {.query = query,
           .query_term = panel.query_term[segment],
           .first_quad = call.profile.first_quads[query],
           .quads =
               divide_up(static_cast<std::uint32_t>(call.scan.queries[query].profile.size()), kQuadLetters),
           .position = starts[index][segment] + column % P::kSegmentColumns,
           .starts_window = column % P::kSegmentColumns == 0 && panel.starts_window(segment)});
    }
  }
  stripes_.upload(stripes, call.stream);
  panels_.upload(std::as_bytes(std::span(panels)), call.stream);
  return {static_cast<std::uint32_t>(panels.size()), profiles_.upload(profiles, call.stream),
          std::ranges::any_of(call.scan.queries, [](const ScanQuery& query) { return query.band_lead > 0; })};
}

/// Takes as many groups of subjects, and then as many panels, as there is room for the marks of.
template <class P, class Launch>
void DenseFilter::run_form(const Call& call, RowEncoding encode, const Launch& launch) {
  const HeldPanels& held =
      held_panels_.get(call.scan, [&] { return upload_panels<P>(call, std::move(encode)); });
  const auto most_groups = static_cast<std::uint32_t>(mark_words_ / P::kStripes / kGroupWords);
  for (std::uint32_t first_group = 0; first_group < call.subjects.groups; first_group += most_groups) {
    OrderedSubjects subjects = call.subjects;
    subjects.rows += std::size_t{first_group} * kGroupRows;
    subjects.groups = std::min(most_groups, subjects.groups - first_group);
    const FilterJob<P> whole{.subjects = subjects,
                             .panels = reinterpret_cast<const P*>(panels_.get()),
                             .panel_count = held.count,
                             .claimed = claimed_.zeroed(held.count, call.stream),
                             .survivors = call.survivors,
                             .marks = {call.mark_room, subjects.groups * kGroupWords},
                             .profiles = held.profiles};
    const std::uint32_t most_panels = most_groups / subjects.groups;
    for (std::uint32_t first = 0; first < held.count; first += most_panels) {
      const FilterJob<P> job = with_panels(whole, first, most_panels);
      const std::uint32_t stripes = job.panel_count * P::kStripes;
      if (held.has_bands) clear(std::span(job.marks.words, job.marks.row(stripes)), call.stream);
      in_slices(job, call.letters, [&](const FilterJob<P>& slice) { launch(slice, first_group); });
      if (!held.has_bands) continue;
      filter_bands({.subjects = subjects,
                    .stripes = stripes_.get() + std::size_t{first} * P::kStripes,
                    .stripe_count = stripes,
                    .marks = job.marks,
                    .tasks = call.mark_room + mark_words_,
                    .counters = band_counters_.zeroed(1, call.stream),
                    .profile = call.profile.scores,
                    .gaps = call.scan.gaps,
                    .survivors = call.survivors},
                   gpu_, call.score_form, call.stream);
    }
  }
}

BitMatrix DenseFilter::run(const ProteinScan& scan, const OrderedSubjects& subjects, std::uint64_t letters,
                           SurvivorScorer& scorer, DeviceArray<std::uint8_t>& scratch, const Stream& stream) {
  const std::uint32_t words = divide_up(subjects.count, 32U);
  const BitMatrix bits{survivor_words_.zeroed(scan.queries.size() * words, stream), words};
  for (std::size_t query = 0; query < scan.queries.size(); ++query) {
    if (scan.queries[query].filter_term) continue;
    check(cudaMemsetAsync(bits.row(query), 0xff, words * sizeof(std::uint32_t), stream.get()), "set memory");
  }
  if (std::ranges::none_of(scan.queries,
                           [](const ScanQuery& query) { return query.filter_term.has_value(); }))
    return bits;

  const CarryRoom room{scratch.reserve(carry_bytes_ + mark_words_ * kBytesPerMarkWord), carry_bytes_};
  const Call call{scan,
                  subjects,
                  letters,
                  scorer.profile_of(scan, stream),
                  scorer.form(),
                  bits,
                  reinterpret_cast<std::uint32_t*>(room.data() + room.size()),
                  stream};
  if (form_ == FilterForm::kShared) {
    run_form<Panel>(call, filter_row,
                    [&](const auto& job, std::uint32_t) { filter_in_shared_memory(job, gpu_, stream); });
    return bits;
  }
  const InterleavedRows rows = interleaver_.interleave(subjects, stream);
  const auto with = [&](auto filter) {
    return [&, filter](const auto& job, std::uint32_t first_group) {
      filter(job, {rows.codes, rows.first_blocks + first_group}, room, gpu_, stream);
    };
  };
  if (form_ == FilterForm::kWgmma) {
    run_form<WarpgroupPanel>(call, fp8_filter_row, with(filter_with_warpgroups));
  } else {
    run_form<WarpPanel>(call, filter_row, with(filter_with_warps));
  }
  return bits;
}

}  // namespace shardblast::kernels::cuda
