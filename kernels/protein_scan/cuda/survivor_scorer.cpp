#include "kernels/protein_scan/cuda/survivor_scorer.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace shardblast::kernels::cuda {
namespace {

constexpr std::uint32_t kLanes = 32;

/// Packed integer maxima are one instruction from Hopper on, and eight or nine before it.
ScoreForm choose_form(const Gpu& gpu, ScoreForm wanted) {
  if (wanted != ScoreForm::kAuto) return wanted;
  if (gpu.capability >= 90) return ScoreForm::kDpx;
  return gpu.capability >= 80 ? ScoreForm::kHalf2 : ScoreForm::kInt32;
}

std::int64_t largest_packed_score(ScoreForm form) {
  constexpr std::int64_t kLargestHalfBits = 0x7bff;
  constexpr std::int64_t kLargestBias = 256;
  return (form == ScoreForm::kHalf2 ? kLargestHalfBits : INT16_MAX) - kLargestBias;
}

std::uint64_t steps_of(const Passes& passes, std::uint32_t rows) {
  return std::uint64_t{passes.quads_before(passes.count())} * rows;
}

/// The most rows times quads for one task: a launch ends with its longest. An H100's warp takes 40 to 80 ns
/// for each, so the least is about 3 ms; a launch with much work for each warp can hide longer ones.
std::uint64_t most_steps(const ProteinScan& scan, std::span<const SurvivorRun> survivors, std::uint32_t warps,
                         std::uint64_t list_entries) {
  constexpr double kLeast = 40'000;
  constexpr double kShareOfLaunch = 0.25;
  double pairs = 1;
  double cells = 0;
  for (const SurvivorRun& run : survivors) {
    pairs += run.count;
    cells += static_cast<double>(run.letters) * static_cast<double>(scan.queries[run.query].profile.size());
  }
  cells *= std::min(1.0, static_cast<double>(list_entries) / pairs);
  return static_cast<std::uint64_t>(
      std::max(kLeast, kShareOfLaunch * cells / (2 * kLanes * kQuadLetters) / warps));
}

/// The group of lanes with the least work for a run: padding, wavefront and idle groups included. A task's
/// carries have room for `most_groups` subjects of `longest` rows.
std::uint16_t choose_lanes(ScoreRun run, std::uint32_t longest, std::uint32_t most_groups,
                           std::uint64_t step_limit) {
  const std::uint64_t typical_rows = run.survivors.letters / run.survivors.count;
  std::uint16_t best = kLanes;
  std::uint64_t least_work = UINT64_MAX;
  for (run.lanes = kLanes; run.lanes > 0; run.lanes /= 2) {
    const Passes passes(run.query_length, run.lanes, run.packed);
    if (passes.count() > 1 && (kLanes / run.lanes > most_groups || steps_of(passes, longest) > step_limit))
      break;
    // Moving on by a row costs about as much as a quad.
    const std::uint64_t work = (passes.quads_before(passes.count()) + passes.count()) *
                               (typical_rows + run.lanes) *
                               divide_up(run.survivors.count, run.pairs_per_task());
    if (work < least_work) least_work = work, best = run.lanes;
  }
  return best;
}

/// What decides whether a query's pairs can be packed.
struct ScoreBounds {
  int worst_pair = 0;
  std::int64_t best_pair = 0;
  std::int64_t best_sum = 0;
};

/// Keeps the bounds of the rows that it met last, since sequences share theirs.
class BoundsFinder {
 public:
  ScoreBounds of(const Profile& query) {
    const std::span<const ScoreRow> rows = query.rows.all();
    if (rows.data() != rows_.data() || rows.size() != rows_.size()) measure(rows);
    ScoreBounds bounds = of_rows_;
    if (query.rows.are_by_position()) return bounds;
    bounds.best_sum = 0;
    for (const Letter letter : query.letters) bounds.best_sum += row_best_[letter];
    return bounds;
  }

 private:
  void measure(std::span<const ScoreRow> rows) {
    rows_ = rows;
    of_rows_ = {};
    row_best_.clear();
    for (const ScoreRow& row : rows) {
      const auto [least, most] = std::ranges::minmax(std::span(row).first(kProteinLetters));
      const int best = row_best_.emplace_back(std::max<int>(most, 0));
      of_rows_ = {std::min<int>(of_rows_.worst_pair, least), std::max<std::int64_t>(of_rows_.best_pair, best),
                  of_rows_.best_sum + best};
    }
  }

  std::span<const ScoreRow> rows_;
  ScoreBounds of_rows_;
  std::vector<int> row_best_;
};

}  // namespace

std::uint32_t longest_of(std::span<const ScanQuery> queries) {
  std::size_t longest = 0;
  for (const ScanQuery& query : queries) longest = std::max(longest, query.profile.size());
  return static_cast<std::uint32_t>(longest);
}

SurvivorScorer::SurvivorScorer(const Gpu& gpu, ScoreForm wanted, std::uint64_t scratch_bytes)
    : gpu_(gpu),
      form_(choose_form(gpu, wanted)),
      warps_(scoring_warps(gpu, form_)),
      carry_rows_(scratch_bytes * 3 / 4 / kCarryBytes),
      short_rows_(
          static_cast<std::uint32_t>(std::clamp<std::uint64_t>(carry_rows_ * 3 / 4 / warps_, 64, 16384))),
      top_edge_(std::min(short_rows_, 4096U)),
      list_entries_(scratch_bytes / 4 / (sizeof(std::uint32_t) + sizeof(ScoredPair))) {}

const SurvivorScorer::HeldProfile& SurvivorScorer::profile_of(const ProteinScan& scan, const Stream& stream) {
  return held_profile_.get(scan, [&] { return upload_profile(scan, stream); });
}

SurvivorScorer::HeldProfile SurvivorScorer::upload_profile(const ProteinScan& scan, const Stream& stream) {
  std::vector<std::uint32_t> first_quads;
  JoinedProfiles joined(scan.queries, shifted_by(scan.gaps.first()));
  for (const ScanQuery& query : scan.queries) {
    first_quads.push_back(static_cast<std::uint32_t>(joined.size() / kQuadLetters));
    joined.place(query.profile, joined.size());
    joined.grow_to(round_up<std::size_t>(joined.size(), kQuadLetters));
  }
  build_score_profile(queries_.upload(joined, stream), static_cast<std::uint32_t>(joined.size()),
                      profile_.reserve(joined.size() * kProfileBytesPerLetter), stream);
  return {profile_.get(), std::move(first_quads)};
}

SurvivorScorer::Plan SurvivorScorer::plan(const ProteinScan& scan, std::span<const SurvivorRun> survivors,
                                          std::span<const std::uint32_t> first_quads,
                                          std::uint32_t longest) const {
  BoundsFinder finder;
  std::vector<std::uint32_t> order(scan.queries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](std::uint32_t q) { return scan.queries[q].profile.size(); });

  // The longest tasks first, so that the last to finish are short.
  Plan plan;
  const std::uint64_t step_limit = most_steps(scan, survivors, warps_, list_entries_);
  std::vector<ScoreRun> single;
  for (std::uint32_t kind = 0; kind < kLengthClasses; ++kind) {
    const std::uint32_t rows = kind == 0 ? longest : std::min(longest, top_edge_ >> (kind - 1));
    // On an H100, 8 groups were 6% slower than 4, and 2 were 2% slower.
    const std::uint32_t groups = std::clamp(std::bit_floor(short_rows_ / rows), 1U, 4U);
    for (const std::uint32_t q : order) {
      const SurvivorRun& run = survivors[std::size_t{q} * kLengthClasses + kind];
      if (run.count == 0) continue;
      const ScoreBounds bounds = finder.of(scan.queries[q].profile);
      const bool may_pack = form_ != ScoreForm::kInt32 && bounds.worst_pair + scan.gaps.first() >= 0;
      const auto length = static_cast<std::uint32_t>(scan.queries[q].profile.size());
      ScoreRun planned{.survivors = run,
                       .first_entry = 0,
                       .first_task = 0,
                       .first_quad = first_quads[q],
                       .query_length = length,
                       .lowest_score = scan.queries[q].lowest_score,
                       .lanes = kLanes,
                       .packed = may_pack && std::min(bounds.best_sum, bounds.best_pair * rows) <=
                                                 largest_packed_score(form_)};
      const Passes passes(length, kLanes, planned.packed);
      const bool needs_team =
          kind + 1 < kLengthClasses && passes.count() > 1 && steps_of(passes, rows) > step_limit;
      if (!needs_team) planned.lanes = choose_lanes(planned, rows, groups, step_limit);
      (needs_team ? plan.runs : single).push_back(planned);
    }
    if (kind == 0) plan.long_runs = single.size();
  }
  plan.team_runs = plan.runs.size();
  plan.long_runs += plan.team_runs;
  plan.runs.insert(plan.runs.end(), single.begin(), single.end());
  return plan;
}

void SurvivorScorer::deliver(std::size_t count, const Stream& stream, const PairSink& sink) const {
  constexpr std::size_t kPairsAtOnce = std::size_t{1} << 20;
  std::vector<ScoredPair> pairs;
  for (std::size_t first = 0; first < count; first += pairs.size()) {
    pairs.resize(std::min(kPairsAtOnce, count - first));
    results_.download(pairs, stream, first);
    sink(pairs);
  }
}

void SurvivorScorer::score(const ProteinScan& scan, const OrderedSubjects& subjects, const Survivors& passed,
                           DeviceArray<std::uint8_t>& scratch, const Stream& stream, const PairSink& sink,
                           ScanCounts& counts) {
  std::vector<SurvivorRun> survivors(scan.queries.size() * kLengthClasses);
  passed.count(subjects, static_cast<std::uint32_t>(scan.queries.size()), top_edge_,
               survivors_.reserve(survivors.size()), stream);
  const std::vector<std::uint32_t>& first_quads = profile_of(scan, stream).first_quads;
  survivors_.download(survivors, stream);
  auto [runs, team_runs, long_runs] = plan(scan, survivors, first_quads, subjects.longest);

  ScoreJob job{};
  job.subjects = subjects;
  job.profile = profile_.get();
  job.gaps = scan.gaps;
  job.short_rows = short_rows_;
  job.long_rows = std::max(subjects.longest, short_rows_);
  const std::uint64_t short_total = std::uint64_t{warps_} * short_rows_;
  const std::uint64_t further_rows = job.long_rows - short_rows_;
  const std::uint64_t spare_rows = carry_rows_ - std::min(carry_rows_, short_total);
  job.long_warps =
      static_cast<std::uint32_t>(std::clamp<std::uint64_t>(spare_rows / (further_rows + 1), 1, warps_));
  job.carries = scratch.reserve((short_total + job.long_warps * further_rows) * kCarryBytes);

  // As many runs at once as the list holds.
  for (std::size_t first = 0, end = 0; first < runs.size(); first = end) {
    std::uint32_t entries = 0;
    job.tasks = job.long_tasks = job.team_tasks = 0;
    for (; end < runs.size() && (end == first || entries + runs[end].survivors.count <= list_entries_);
         ++end) {
      ScoreRun& run = runs[end];
      run.first_entry = entries;
      run.first_task = job.tasks;
      entries += run.survivors.count;
      job.tasks += divide_up(run.survivors.count, run.pairs_per_task());
      if (end < team_runs) job.team_tasks = job.tasks;
      if (end < long_runs) job.long_tasks = job.tasks;
      counts.scored_cells += run.survivors.letters * run.query_length;
    }
    counts.survivors += entries;
    const std::size_t room =
        std::max<std::size_t>(entries, std::min(std::bit_ceil<std::uint64_t>(entries), list_entries_));
    job.runs = runs_.upload(std::span(runs).subspan(first, end - first), stream);
    job.run_count = static_cast<std::uint32_t>(end - first);
    job.list = list_.reserve(room);
    job.results = results_.reserve(room);
    job.counters = counters_.zeroed(1, stream);
    passed.list(job.runs, job.run_count, list_.get(), stream);
    score_survivors(job, gpu_, form_, stream);
    deliver(counters_.at(0, stream).results, stream, sink);
  }
}

void SurvivorScorer::score_short(const ProteinScan& scan, const SeedTable& table,
                                 const OrderedSubjects& subjects, const SortedSurvivors& passed,
                                 const Stream& stream, const PairSink& sink, ScanCounts& counts) {
  std::vector<std::int32_t> lowest_scores(scan.queries.size());
  std::ranges::transform(scan.queries, lowest_scores.begin(), &ScanQuery::lowest_score);
  lowest_scores_.upload(lowest_scores, stream);
  for (std::uint32_t first = 0, count = 0; first < passed.size(); first += count) {
    count = static_cast<std::uint32_t>(std::min<std::uint64_t>(passed.size() - first, list_entries_));
    score_short_queries(
        {subjects, table.queries, table.spans, lowest_scores_.get(), scan.gaps, passed.keys() + first, count,
         short_counters_.zeroed(1, stream), results_.reserve(room_for(count, list_entries_))},
        longest_of(scan.queries), stream);
    const ShortCounters counted = short_counters_.at(0, stream);
    counts.survivors += count;
    counts.scored_cells += counted.cells;
    deliver(counted.results, stream, sink);
  }
}

}  // namespace shardblast::kernels::cuda
