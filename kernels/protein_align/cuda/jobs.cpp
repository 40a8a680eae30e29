// Jobs and their letters gather on the host until they fill half of a desk. The other half takes the results.
#include "kernels/protein_align/cuda/jobs.hpp"

#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <array>
#include <cstring>
#include <variant>

#include "kernels/common/cuda/device_slab.hpp"
#include "kernels/smith_waterman/contract.hpp"

namespace shardblast::kernels::cuda {
namespace {

/// One core's usual times, in seconds.
constexpr double kPerSeedCell = 1e-10;
constexpr double kPerSeedJob = 1e-5;
constexpr double kPerOptimumCell = 1.5e-10;
constexpr double kPerRow = 6e-8;
constexpr double kPerMatrix = 1e-5;
constexpr double kPerScaledByte = 1.5e-10;
/// Room that is kept for the seeds of long repeats.
constexpr std::size_t kCellsPerSeedByte = 512;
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

/// A launch has jobs of one kind. The first are those of SidesKind.
enum class Work : std::uint8_t { kScores, kPaths, kAdjustedPaths, kOptima, kSeeds, kLetters };

class GpuJobs final : public ProteinJobs {
 public:
  GpuJobs(LentDesk desk, const Gpu& gpu, const TraceSlots& slots, double least_seconds)
      : desk_(std::move(desk)), gpu_(gpu), slots_(slots), least_seconds_(least_seconds) {
    reset();
  }

  std::uint32_t add(const SeedJob& job) override {
    const Profile& masked = job.words->masked();
    if (!job.stretches.empty() || job.query.empty() || job.subject.empty() ||
        !make_room(Work::kSeeds, {job.query, masked.rows}, job.subject))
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
    const auto fine =
        job.scaled != nullptr ? std::as_bytes(job.scaled->fine()) : std::span<const std::byte>();
    if (job.gaps.first() > kHighestCost || job.x_drop > kHighestCost * kHighestCost / 4 ||
        ((job.matrix != nullptr || job.scaled != nullptr) && !job.wants_path) ||
        !make_room(static_cast<Work>(kind), job.query, job.subject, 0, fine.size()))
      return keep(cpu::run(job));
    PlacedSidesJob& placed =
        sides_jobs_.emplace_back(PlacedSidesJob{{},
                                                job.gaps,
                                                job.x_drop,
                                                job.query_edge,
                                                job.subject_edge,
                                                0,
                                                static_cast<std::uint32_t>(waiting_.size()),
                                                0,
                                                0});
    if (job.scaled != nullptr) {
      placed.pair = place({job.query.letters, ScoreRows(std::span<const ScoreRow>())}, job.subject, fine);
      placed.adjustment = place_lasting(bytes_of(job.scaled->scale()));
    } else if (job.matrix == nullptr) {
      placed.pair = place(job.query, job.subject, std::as_bytes(job.query.rows.all()));
    } else {
      placed.pair = place({job.query.letters, {}}, job.subject, bytes_of(job.matrix->rules()));
      placed.adjustment = place_lasting(bytes_of(job.matrix->job()));
    }
    if (job.wants_path) promised_ += std::min(job.query.size(), job.subject.size()) / 8;  // for its runs
    constexpr std::size_t kUsualRows = 400;
    const auto rows = static_cast<double>(std::min({job.query.size(), job.subject.size(), kUsualRows}));
    return wait_for(job, placed.pair, keep(BothSides()),
                    kPerRow * rows + kPerScaledByte * static_cast<double>(fine.size()) +
                        (job.matrix != nullptr ? kPerMatrix : 0));
  }

  std::uint32_t add(const OptimumJob& job) override {
    const double cells = cells_of(job.query.letters, job.subject);
    const std::size_t carries = job.query.size() > kTaskPositions ? job.subject.size() : 0;
    if (job.gaps.first() > kHighestCost || cells == 0 ||
        std::max(job.query.size(), job.subject.size()) > kLongestForOptimum ||
        !make_room(Work::kOptima, job.query, job.subject, carries * sizeof(std::uint64_t)))
      return keep(cpu::run(job));
    const PlacedPair pair = place(job.query, job.subject, std::as_bytes(job.query.rows.all()));
    sides_jobs_.push_back(
        {pair, job.gaps, job.x_drop, 0, 0, 0, static_cast<std::uint32_t>(waiting_.size()), 0, carries_});
    carries_ += carries;
    return wait_for(job, pair, keep(BothSides()), kPerOptimumCell * cells);
  }

  void add(const LettersJob& job) override {
    if (!make_room(Work::kLetters, {}, {}, job.letters.size())) return job.slab->read(job.first, job.letters);
    const std::uint8_t* from = dynamic_cast<const DeviceSlab&>(*job.slab).bytes() + job.first;
    letters_jobs_.push_back({from, tasks_, static_cast<std::uint32_t>(job.letters.size())});
    tasks_ += job.letters.size();
    waiting_.push_back({job, 0});
  }

  void finish() override {
    if (waiting_.empty()) return;
    if (work_ == Work::kLetters) {
      run_letters();
    } else if (host_seconds_ >= least_seconds_) {
      work_ == Work::kSeeds ? run_seeds() : run_sides(static_cast<SidesKind>(work_));
    }
    finish_on_host();
    reset();
  }

  [[nodiscard]] bool likes_large_waves() const override { return desk_ != nullptr; }

 private:
  struct Waiting {
    std::variant<SeedJob, AnchorJob, OptimumJob, LettersJob> job;  ///< with the staged subject
    std::uint32_t number;
    bool is_done = false;
    LocalEnd end;  ///< of an optimum whose path is left to the host
  };
  /// Something that is staged already.
  struct Known {
    const std::byte* bytes = nullptr;
    std::size_t size = 0;
    std::uint32_t place = 0;
  };

  void reset() {
    staged_ = kWaveMargin;
    promised_ = 0;
    carries_ = 0;
    letters_jobs_.clear();
    waiting_.clear();
    seed_jobs_.clear();
    sides_jobs_.clear();
    known_.fill({});
    last_subject_ = {};
    tasks_ = 0;
    host_seconds_ = 0;
  }

  /// `more` is for its results, and `shared` for what it may share with others. False if this job alone is
  /// too large.
  bool make_room(Work work, const Profile& query, Letters subject, std::size_t more = 0,
                 std::size_t shared = 0) {
    constexpr std::size_t kPerJob = 128;  // so that its result, and a few runs or seeds, fit the other half
    if (!desk_) return false;
    const std::size_t room = desk_->bytes / 2 - kWaveMargin;
    const std::size_t needed = 2 * query.size() + subject.size() + query.rows.all().size_bytes() +
                               sizeof(MatrixRules) + sizeof(MatrixJob) + 2 * kPerJob + more + shared;
    if (kWaveMargin + needed > room) return false;
    if (work == Work::kSeeds)
      more = std::min<std::size_t>(query.size() * subject.size() / kCellsPerSeedByte, room / 2);
    if (work != work_ || staged_ + promised_ + needed > room) finish();
    work_ = work;
    promised_ += kPerJob + more;
    return true;
  }

  std::uint32_t stage(std::span<const std::byte> bytes) {
    const auto place = round_up<std::uint32_t>(staged_, alignof(std::max_align_t));
    std::ranges::copy(bytes, reinterpret_cast<std::byte*>(desk_->pinned.get() + place));
    staged_ = place + static_cast<std::uint32_t>(bytes.size());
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
      last_subject_ = {desk_->pinned.get() + stage(std::as_bytes(subject)), subject.size()};
    return {.query = place_lasting(std::as_bytes(query.letters)),
            .query_length = static_cast<std::uint32_t>(query.size()),
            .rows = place_lasting(rows),
            .subject = subject.empty()
                           ? kWaveMargin
                           : static_cast<std::uint32_t>(last_subject_.data() - desk_->pinned.get()),
            .subject_length = static_cast<std::uint32_t>(subject.size()),
            .by_position = query.rows.are_by_position()};
  }

  std::uint32_t wait_for(auto job, const PlacedPair& pair, std::uint32_t number, double host_seconds) {
    job.subject = {desk_->pinned.get() + pair.subject, pair.subject_length};
    waiting_.push_back({job, number});
    host_seconds_ += host_seconds;
    return number;
  }

  /// Puts the jobs on the device, and makes room for their results.
  template <class Result, class Entry, class Job>
  Wave<Job, Result, Entry> upload(const std::vector<Job>& jobs, std::size_t words = 0) {
    check(cudaSetDevice(gpu_.device), "select the GPU");
    const std::uint32_t jobs_place = stage(std::as_bytes(std::span(jobs)));
    check(cudaMemcpyAsync(desk_->memory, desk_->pinned.get(), staged_, cudaMemcpyHostToDevice,
                          desk_->stream.get()),
          "copy to the GPU");
    auto* counters = reinterpret_cast<WaveCounters*>(desk_->memory + desk_->bytes / 2);
    auto* first_word = reinterpret_cast<unsigned long long*>(counters + 1);
    auto* results = reinterpret_cast<Result*>(first_word + words);
    const std::size_t zeroed = sizeof *counters + words * sizeof *first_word + jobs.size() * sizeof(Result);
    check(cudaMemsetAsync(counters, 0, zeroed, desk_->stream.get()), "clear memory");
    return {desk_->memory,
            reinterpret_cast<const Job*>(desk_->memory + jobs_place),
            static_cast<std::uint32_t>(jobs.size()),
            tasks_,
            counters,
            results,
            first_word,
            reinterpret_cast<Entry*>(results + jobs.size()),
            static_cast<std::uint32_t>((desk_->bytes / 2 - zeroed) / sizeof(Entry))};
  }

  template <class Job, class Result, class Entry>
  std::pair<std::vector<Result>, std::vector<Entry>> download_results(
      const Wave<Job, Result, Entry>& wave) const {
    WaveCounters counts{};
    download(std::span(&counts, 1), wave.counters, desk_->stream);
    std::vector<Result> results(wave.count);
    download(std::span(results), wave.results, desk_->stream);
    std::vector<Entry> list(std::min<std::uint64_t>(counts.listed, wave.capacity));
    if (!list.empty()) download(std::span(list), wave.list, desk_->stream);
    return {std::move(results), std::move(list)};
  }

  void run_letters() {
    const LettersWave wave = upload<std::uint32_t, Letter>(letters_jobs_);
    copy_letters(wave, desk_->stream);
    download(std::span(desk_->pinned.get(), tasks_), wave.list, desk_->stream);
    for (std::size_t at = 0; at < waiting_.size(); ++at) {
      std::copy_n(desk_->pinned.get() + letters_jobs_[at].first, letters_jobs_[at].length,
                  std::get<LettersJob>(waiting_[at].job).letters.begin());
      waiting_[at].is_done = true;
    }
  }

  void run_seeds() {
    const SeedWave wave = upload<std::uint32_t, FoundSeed>(seed_jobs_);
    find_seeds(wave, gpu_, desk_->stream);
    const auto [lacks_seeds, found] = download_results(wave);
    std::vector<std::uint32_t> counts(waiting_.size());
    for (const FoundSeed& each : found) ++counts[each.job];
    for (std::size_t at = 0; at < waiting_.size(); ++at) {
      waiting_[at].is_done = lacks_seeds[at] == 0;
      seeds(waiting_[at].number).reserve(counts[at]);
    }
    for (const FoundSeed& each : found) seeds(waiting_[each.job].number).push_back(each.seed);
  }

  /// Returns how many may need more than a warp's share of a slot.
  std::uint32_t put_long_jobs_first(SidesKind kind) {
    const auto is_long = [&](const PlacedSidesJob& job) {
      const std::uint64_t rows = std::min(job.pair.query_length, job.pair.subject_length);
      const bool is_scaled = kind == SidesKind::kPath && job.adjustment != 0;
      const std::uint64_t scaled_bytes = is_scaled ? job.pair.query_length * sizeof(ScoreRow) : 0;
      return kind != SidesKind::kScore &&
             2 * rows * kTraceRowBytes + scaled_bytes > slots_.bytes / kAligningWarps;
    };
    const auto count = std::ranges::stable_partition(sides_jobs_, is_long).begin() - sides_jobs_.begin();
    tasks_ = 0;
    for (PlacedSidesJob& job : sides_jobs_)
      job.first_task = std::exchange(tasks_, tasks_ + divide_up(job.pair.query_length, kTaskPositions));
    return static_cast<std::uint32_t>(count);
  }

  void run_sides(SidesKind kind) {
    const std::uint32_t long_jobs = put_long_jobs_first(kind);
    SidesWave wave =
        upload<FoundSides, Run>(sides_jobs_, kind == SidesKind::kOptimum ? sides_jobs_.size() + carries_ : 0);
    if (kind == SidesKind::kOptimum) find_ends(wave, gpu_, desk_->stream);
    wave.tasks = long_jobs;
    extend_sides(wave, kind, slots_, gpu_, desk_->stream);
    const auto [found, runs] = download_results(wave);
    for (std::size_t at = 0; at < found.size(); ++at) {
      const FoundSides& own = found[at];
      waiting_[at].is_done = own.is_done;
      waiting_[at].end = {own.optimum, own.query_edge, own.subject_edge};
      if (own.is_done) {
        sides(waiting_[at].number) = {own.query_edge, own.subject_edge, extension_of(own.sides[0], runs),
                                      extension_of(own.sides[1], runs), own.is_refitted};
      }
    }
  }

  void finish_on_host() {
    std::erase_if(waiting_, [](const Waiting& each) { return each.is_done; });
    for (const Waiting& each : waiting_) {
      if (const auto* job = std::get_if<AnchorJob>(&each.job)) static_cast<void>(job->rows_on_host());
    }
    const auto run = [&](const Waiting& each) {
      if (const auto* job = std::get_if<SeedJob>(&each.job)) seeds(each.number) = cpu::find_seeds(*job);
      if (const auto* job = std::get_if<AnchorJob>(&each.job)) sides(each.number) = cpu::run(*job);
      if (const auto* job = std::get_if<OptimumJob>(&each.job))
        sides(each.number) = each.end.score > 0 ? cpu::run(*job, each.end) : cpu::run(*job);
    };
    tbb::this_task_arena::isolate([&] { tbb::parallel_for_each(waiting_, run); });
  }

  LentDesk desk_;
  Gpu gpu_;
  TraceSlots slots_;
  double least_seconds_;
  Work work_ = Work::kSeeds;
  std::uint32_t staged_ = 0;  ///< bytes
  std::size_t promised_ = 0;  ///< to jobs and results
  std::uint32_t carries_ = 0;
  std::vector<PlacedLettersJob> letters_jobs_;
  std::vector<Waiting> waiting_;
  std::vector<PlacedSeedJob> seed_jobs_;
  std::vector<PlacedSidesJob> sides_jobs_;
  std::array<Known, 256> known_;
  Letters last_subject_;
  std::uint32_t tasks_ = 0;  ///< for letters, their count
  double host_seconds_ = 0;
};

}  // namespace

std::unique_ptr<ProteinJobs> make_gpu_jobs(LentDesk desk, const Gpu& gpu, const TraceSlots& slots,
                                           double least_seconds) {
  return std::make_unique<GpuJobs>(std::move(desk), gpu, slots, least_seconds);
}

}  // namespace shardblast::kernels::cuda
