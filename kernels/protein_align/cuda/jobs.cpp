// Jobs and their letters gather on the host until they fill half of a desk. The other half takes the results.
#include "kernels/protein_align/cuda/jobs.hpp"

#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <array>
#include <cstring>
#include <numeric>
#include <variant>

namespace shardblast::kernels::cuda {
namespace {

/// One core's usual times, in seconds.
constexpr double kPerSeedCell = 1e-10;
constexpr double kPerSeedJob = 1e-5;
constexpr double kPerOptimumCell = 1.5e-10;
constexpr double kPerRow = 6e-8;
constexpr double kPerMatrix = 1e-5;
/// One warp would keep its wave waiting for more.
constexpr double kMostOptimumCells = 1 << 23;
/// Keeps every sum far from overflow.
constexpr int kHighestCost = 1 << 14;

double cells_of(Letters query, Letters subject) {
  return static_cast<double>(query.size()) * static_cast<double>(subject.size());
}

template <class T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

Extension extension_of(const FoundSides::Side& side, std::span<const Run> runs) {
  const auto own = runs.subspan(side.first_run, side.runs);
  return {side.score, side.query, side.subject, {own.rbegin(), own.rend()}};
}

class GpuJobs final : public ProteinJobs {
 public:
  GpuJobs(LentDesk desk, const Gpu& gpu, const TraceSlots& slots, double least_seconds)
      : desk_(std::move(desk)), gpu_(gpu), slots_(slots), least_seconds_(least_seconds) {
    desk_->staged.reserve(desk_->bytes / 2);
    reset();
  }

  std::uint32_t add(const SeedJob& job) override {
    const Profile& masked = job.words->masked();
    if (!job.stretches.empty() || job.query.empty() || job.subject.empty() ||
        !make_room(std::nullopt, {job.query, masked.rows}, job.subject))
      return keep(cpu::find_seeds(job));
    const PlacedPair pair = place({job.query, masked.rows}, job.subject, std::as_bytes(masked.rows.all()));
    seed_jobs_.push_back(
        {pair, place_lasting(std::as_bytes(masked.letters)), job.words->rules(), job.cutoff, tasks_});
    tasks_ += divide_up(pair.query_length + pair.subject_length - 1, kTaskDiagonals);
    return wait_for(job, pair, keep(std::vector<Gapless>()),
                    kPerSeedJob + kPerSeedCell * cells_of(job.query, job.subject));
  }

  std::uint32_t add(const AnchorJob& job) override {
    const SidesKind kind = job.matrix != nullptr ? SidesKind::kAdjusted
                           : job.wants_path      ? SidesKind::kPath
                                                 : SidesKind::kScore;
    if (job.gaps.first() > kHighestCost || job.x_drop > kHighestCost * kHighestCost / 4 ||
        (job.matrix != nullptr && !job.wants_path) || !make_room(kind, job.query, job.subject))
      return keep(cpu::run(job));
    PlacedSidesJob& placed = sides_jobs_.emplace_back(
        PlacedSidesJob{{}, job.gaps, job.x_drop, job.query_edge, job.subject_edge, 0});
    if (job.matrix == nullptr) {
      placed.pair = place(job.query, job.subject, std::as_bytes(job.query.rows.all()));
    } else {
      placed.pair = place({job.query.letters, {}}, job.subject, bytes_of(job.matrix->rules()));
      placed.matrix_job = place_lasting(bytes_of(job.matrix->job()));
    }
    constexpr std::size_t kUsualRows = 400;
    const auto rows = static_cast<double>(std::min({job.query.size(), job.subject.size(), kUsualRows}));
    return wait_for(job, placed.pair, keep(BothSides()),
                    kPerRow * rows + (job.matrix != nullptr ? kPerMatrix : 0));
  }

  std::uint32_t add(const OptimumJob& job) override {
    const double cells = cells_of(job.query.letters, job.subject);
    if (job.gaps.first() > kHighestCost || cells > kMostOptimumCells ||
        !make_room(SidesKind::kOptimum, job.query, job.subject))
      return keep(cpu::run(job));
    const PlacedPair pair = place(job.query, job.subject, std::as_bytes(job.query.rows.all()));
    sides_jobs_.push_back({pair, job.gaps, job.x_drop, 0, 0, 0});
    return wait_for(job, pair, keep(BothSides()), kPerOptimumCell * cells);
  }

  void finish() override {
    if (waiting_.empty()) return;
    if (host_seconds_ >= least_seconds_) {
      check(cudaSetDevice(gpu_.device), "select the GPU");
      kind_ ? run_sides(*kind_) : run_seeds();
    }
    finish_on_host();
    reset();
  }

  [[nodiscard]] bool likes_large_waves() const override { return true; }

 private:
  struct Waiting {
    std::variant<SeedJob, AnchorJob, OptimumJob> job;  ///< with the staged subject
    std::uint32_t number;
    bool is_done = false;
  };
  /// Something that is staged already.
  struct Known {
    const std::byte* bytes = nullptr;
    std::size_t size = 0;
    std::uint32_t place = 0;
  };

  void reset() {
    desk_->staged.assign(kWaveMargin, 0);
    waiting_.clear();
    seed_jobs_.clear();
    sides_jobs_.clear();
    known_.fill({});
    last_subject_ = {};
    tasks_ = 0;
    host_seconds_ = 0;
  }

  /// A launch has jobs of one kind; none is for seeds. False if this job alone is too large.
  bool make_room(std::optional<SidesKind> kind, const Profile& query, Letters subject) {
    constexpr std::size_t kPerJob = 128;  // so that its result, and a few runs or seeds, fit the other half
    const std::size_t room = desk_->bytes / 2 - kWaveMargin;
    const std::size_t needed = 2 * query.size() + subject.size() + query.rows.all().size_bytes() +
                               sizeof(MatrixRules) + sizeof(MatrixJob) + 2 * kPerJob;
    if (kWaveMargin + needed > room) return false;
    if (kind != kind_ || desk_->staged.size() + waiting_.size() * kPerJob + needed > room) finish();
    kind_ = kind;
    return true;
  }

  std::uint32_t stage(std::span<const std::byte> bytes) {
    std::vector<std::uint8_t>& staged = desk_->staged;
    staged.resize(round_up(staged.size(), alignof(std::max_align_t)));
    const auto place = static_cast<std::uint32_t>(staged.size());
    const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
    staged.insert(staged.end(), first, first + bytes.size());
    return place;
  }

  /// For what stays the same until finish(), and mostly serves many jobs.
  std::uint32_t place_lasting(std::span<const std::byte> bytes) {
    Known& known =
        known_[(reinterpret_cast<std::uintptr_t>(bytes.data()) * 0x9E3779B97F4A7C15 >> 32) % known_.size()];
    if (known.bytes != bytes.data() || known.size != bytes.size())
      known = {bytes.data(), bytes.size(), stage(bytes)};
    return known.place;
  }

  PlacedPair place(const Profile& query, Letters subject, std::span<const std::byte> rows) {
    if (!std::ranges::equal(subject, last_subject_))
      last_subject_ = {desk_->staged.data() + stage(std::as_bytes(subject)), subject.size()};
    return {.query = place_lasting(std::as_bytes(query.letters)),
            .query_length = static_cast<std::uint32_t>(query.size()),
            .rows = place_lasting(rows),
            .subject = subject.empty()
                           ? kWaveMargin
                           : static_cast<std::uint32_t>(last_subject_.data() - desk_->staged.data()),
            .subject_length = static_cast<std::uint32_t>(subject.size()),
            .by_position = query.rows.are_by_position()};
  }

  std::uint32_t wait_for(auto job, const PlacedPair& pair, std::uint32_t number, double host_seconds) {
    job.subject = {desk_->staged.data() + pair.subject, pair.subject_length};
    waiting_.push_back({job, number});
    host_seconds_ += host_seconds;
    return number;
  }

  /// Runs `launch(wave)`, and brings back its results and its list.
  template <class Job, class Result, class Entry>
  void run_wave(const std::vector<Job>& jobs, std::vector<Result>& results, std::vector<Entry>& list,
                const auto& launch) {
    const Stream& stream = desk_->stream;
    const std::uint32_t jobs_place = stage(std::as_bytes(std::span(jobs)));
    check(cudaMemcpyAsync(desk_->memory, desk_->staged.data(), desk_->staged.size(), cudaMemcpyHostToDevice,
                          stream.get()),
          "copy to the GPU");
    auto* counters = reinterpret_cast<WaveCounters*>(desk_->memory + desk_->bytes / 2);
    auto* on_device = reinterpret_cast<Result*>(counters + 1);
    const std::size_t zeroed = sizeof *counters + jobs.size() * sizeof(Result);
    check(cudaMemsetAsync(counters, 0, zeroed, stream.get()), "clear memory");
    const Wave<Job, Result, Entry> wave{
        desk_->memory,
        reinterpret_cast<const Job*>(desk_->memory + jobs_place),
        static_cast<std::uint32_t>(jobs.size()),
        counters,
        on_device,
        reinterpret_cast<Entry*>(on_device + jobs.size()),
        static_cast<std::uint32_t>((desk_->bytes / 2 - zeroed) / sizeof(Entry))};
    launch(wave);
    WaveCounters counts{};
    download(std::span(&counts, 1), counters, stream);
    results.resize(jobs.size());
    download(std::span(results), on_device, stream);
    list.resize(std::min<std::uint64_t>(counts.listed, wave.capacity));
    if (!list.empty()) download(std::span(list), wave.list, stream);
  }

  void run_seeds() {
    std::vector<std::uint32_t> lacks_seeds;
    std::vector<FoundSeed> found;
    run_wave(seed_jobs_, lacks_seeds, found,
             [&](const SeedWave& wave) { find_seeds(wave, tasks_, gpu_, desk_->stream); });
    std::vector<std::uint32_t> counts(waiting_.size());
    for (const FoundSeed& each : found) ++counts[each.job];
    for (std::size_t at = 0; at < waiting_.size(); ++at) {
      waiting_[at].is_done = lacks_seeds[at] == 0;
      seeds(waiting_[at].number).reserve(counts[at]);
    }
    for (const FoundSeed& each : found) seeds(waiting_[each.job].number).push_back(each.seed);
  }

  void run_sides(SidesKind kind) {
    std::vector<FoundSides> found;
    std::vector<Run> runs;
    run_wave(sides_jobs_, found, runs,
             [&](const SidesWave& wave) { extend_sides(wave, kind, slots_, gpu_, desk_->stream); });
    for (std::size_t at = 0; at < found.size(); ++at) {
      const FoundSides& own = found[at];
      waiting_[at].is_done = own.is_done;
      if (own.is_done) {
        sides(waiting_[at].number) = {own.query_edge, own.subject_edge, extension_of(own.sides[0], runs),
                                      extension_of(own.sides[1], runs), own.is_refitted};
      }
    }
  }

  void finish_on_host() {
    std::erase_if(waiting_, [](const Waiting& each) { return each.is_done; });
    for (const Waiting& each : waiting_) {
      if (const auto* job = std::get_if<AnchorJob>(&each.job); job != nullptr && job->matrix != nullptr)
        static_cast<void>(job->matrix->on_host());
    }
    const auto run = [&](const Waiting& each) {
      if (const auto* job = std::get_if<SeedJob>(&each.job)) seeds(each.number) = cpu::find_seeds(*job);
      if (const auto* job = std::get_if<AnchorJob>(&each.job)) sides(each.number) = cpu::run(*job);
      if (const auto* job = std::get_if<OptimumJob>(&each.job)) sides(each.number) = cpu::run(*job);
    };
    tbb::this_task_arena::isolate([&] { tbb::parallel_for_each(waiting_, run); });
  }

  LentDesk desk_;
  Gpu gpu_;
  TraceSlots slots_;
  double least_seconds_;
  std::optional<SidesKind> kind_;
  std::vector<Waiting> waiting_;
  std::vector<PlacedSeedJob> seed_jobs_;
  std::vector<PlacedSidesJob> sides_jobs_;
  std::array<Known, 256> known_;
  Letters last_subject_;
  std::uint32_t tasks_ = 0;
  double host_seconds_ = 0;
};

}  // namespace

std::unique_ptr<ProteinJobs> make_gpu_jobs(LentDesk desk, const Gpu& gpu, const TraceSlots& slots,
                                           double least_seconds) {
  return std::make_unique<GpuJobs>(std::move(desk), gpu, slots, least_seconds);
}

}  // namespace shardblast::kernels::cuda
