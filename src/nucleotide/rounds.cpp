#include "nucleotide/rounds.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <numeric>
#include <utility>

namespace shardblast {

/// A pair's outcomes, in buckets by the diagonals on which they start and end.
class Rounds::Index {
 public:
  Index(std::uint32_t items, std::int32_t separation)
      : separation_(separation),
        cell_bits_(static_cast<int>(std::bit_width(2U * static_cast<unsigned>(separation)))),
        heads_(std::bit_ceil(4 * std::size_t{items}), kNone) {}

  void add(std::span<const std::uint32_t> items, const Rounds& rounds) {
    for (const std::uint32_t item : items) {
      const Segment& outcome = rounds.outcomes_[rounds.items_[item].outcome];
      if (outcome.score < 0) continue;
      for (const bool is_last : {false, true}) {
        const std::int64_t place = place_of(outcome, is_last);
        const auto number = static_cast<std::uint32_t>(entries_.size());
        entries_.push_back({place, item, std::exchange(heads_[bucket_of(place >> cell_bits_)], number)});
      }
    }
  }

  [[nodiscard]] std::uint32_t find(const Segment& inner, const auto& is_container) const {
    for (const bool is_last : {false, true}) {
      const std::int64_t place = place_of(inner, is_last);
      for (std::int64_t cell = (place - separation_) >> cell_bits_;
           cell <= (place + separation_) >> cell_bits_; ++cell) {
        for (std::uint32_t at = heads_[bucket_of(cell)]; at != kNone; at = entries_[at].next) {
          if (std::abs(entries_[at].place - place) < separation_ && is_container(entries_[at].item))
            return entries_[at].item;
        }
      }
    }
    return kNone;
  }

 private:
  struct Entry {
    std::int64_t place;
    std::uint32_t item;
    std::uint32_t next;
  };

  static std::int64_t place_of(const Segment& segment, bool is_last) {
    return (std::int64_t{segment.strand % 2 * 2 + (is_last ? 1 : 0)} << 60) +
           (is_last ? segment.last_diagonal() : segment.first_diagonal());
  }
  [[nodiscard]] std::size_t bucket_of(std::int64_t cell) const {
    return static_cast<std::uint64_t>(cell) * 0x9E3779B97F4A7C15 >> (std::countl_zero(heads_.size()) + 1);
  }

  std::int32_t separation_;
  int cell_bits_;
  std::vector<std::uint32_t> heads_;
  std::vector<Entry> entries_;
};

Rounds::Rounds(std::span<const Segment> segments, std::span<const SeededPair> pairs, std::int32_t separation)
    : segments_(segments), separation_(separation), items_(segments.size()) {
  constexpr std::uint32_t kMostWithoutIndex = 48;
  open_.reserve(pairs.size());
  for (const SeededPair& pair : pairs) {
    if (pair.seeds > 0)
      open_.push_back({.pair = &pair,
                       .settled = pair.first_seed,
                       .index = pair.seeds > kMostWithoutIndex
                                    ? std::make_unique<Index>(pair.seeds, separation)
                                    : nullptr});
  }
}

Rounds::~Rounds() = default;

std::vector<Segment> Rounds::next_jobs() {
  std::vector<std::uint32_t> jobs(items_.size());
  std::atomic<std::uint32_t> count = 0;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, open_.size()), [&](const auto& range) {
    const auto some = std::span(open_).subspan(range.begin(), range.size());
    std::vector<std::uint32_t> own;
    std::vector<std::uint32_t> wanted;
    for (Progress& progress : some) {
      plan(progress, wanted);
      progress.first_job = static_cast<std::uint32_t>(own.size());
      progress.jobs = static_cast<std::uint32_t>(wanted.size());
      own.insert(own.end(), wanted.begin(), wanted.end());
    }
    const std::uint32_t first = count.fetch_add(static_cast<std::uint32_t>(own.size()));
    std::ranges::copy(own, jobs.begin() + first);
    for (Progress& progress : some) progress.first_job += first;
  });
  jobs.resize(count);
  jobs_ = std::move(jobs);
  std::erase_if(open_, [](const Progress& progress) { return progress.jobs == 0; });
  ++round_;

  std::vector<Segment> segments(jobs_.size());
  std::ranges::transform(jobs_, segments.begin(), [&](std::uint32_t item) { return segments_[item]; });
  return segments;
}

void Rounds::add_outcomes(std::span<const Segment> outcomes) {
  auto number = static_cast<std::uint32_t>(outcomes_.size());
  for (const std::uint32_t item : jobs_) items_[item].outcome = number++;
  outcomes_.insert(outcomes_.end(), outcomes.begin(), outcomes.end());
}

void Rounds::settle_as_they_are() {
  jobs_.resize(segments_.size());
  std::iota(jobs_.begin(), jobs_.end(), 0);
  for (Progress& progress : open_) {
    progress.first_job = progress.pair->first_seed;
    progress.jobs = progress.pair->seeds;
  }
  add_outcomes(segments_);
  next_jobs();
}

/// Applies the rule as if the outcomes that are still missing contained nothing.
void Rounds::plan(Progress& progress, std::vector<std::uint32_t>& wanted) {
  if (progress.index) progress.index->add(std::span(jobs_).subspan(progress.first_job, progress.jobs), *this);
  wanted.clear();
  const std::uint32_t end = progress.pair->first_seed + progress.pair->seeds;
  for (std::uint32_t at = progress.settled; at < end; ++at) {
    Item& item = items_[at];
    if ((round_ > 0 || item.outcome != kNone) && (item.container == kNone || !items_[item.container].counts))
      item.container = find_container(progress, at);
    item.counts = item.container == kNone && item.outcome != kNone && outcomes_[item.outcome].score >= 0;
    if (item.container == kNone && item.outcome == kNone) wanted.push_back(at);
  }
  progress.settled = wanted.empty() ? end : wanted.front();
  if (wanted.size() > 1) thin_out(progress, wanted);
}

std::uint32_t Rounds::find_container(const Progress& progress, std::uint32_t item) const {
  const auto is_container = [&](std::uint32_t other) {
    return other < item && items_[other].counts &&
           outcomes_[items_[other].outcome].contains(segments_[item], separation_);
  };
  if (progress.index) return progress.index->find(segments_[item], is_container);
  for (std::uint32_t other = progress.pair->first_seed; other < item; ++other) {
    if (is_container(other)) return other;
  }
  return kNone;
}

/// Segments near each other tend to end up in one alignment, so only the first in each cell of a grid is
/// extended. The cells are as long as the last round's longest outcome, and shrink in later rounds, until
/// extending all the rest costs less than more rounds would. Any choice that has the first segment gives the
/// same result.
void Rounds::thin_out(const Progress& progress, std::vector<std::uint32_t>& wanted) const {
  constexpr std::uint32_t kCoarseRounds = 2;
  constexpr std::uint32_t kPatientRounds = 12;
  constexpr std::uint32_t kShortAlignment = 1000;
  std::uint32_t length = progress.jobs == 0 ? UINT32_MAX : 1;
  for (const std::uint32_t item : std::span(jobs_).subspan(progress.first_job, progress.jobs))
    length = std::max(length, outcomes_[items_[item].outcome].query_length);
  length >>= std::min((round_ - std::min(round_, kPatientRounds)) / 2, 31U);
  if (round_ >= kCoarseRounds && length < kShortAlignment) return;

  const int diagonal_bits = round_ < kPatientRounds ? 7 : 4;
  thread_local std::vector<std::uint64_t> cells;
  cells.assign(std::bit_ceil(4 * wanted.size()), 0);
  const int shift = std::countl_zero(cells.size()) + 1;
  std::erase_if(wanted, [&](std::uint32_t item) {
    const Segment& segment = segments_[item];
    const std::uint64_t cell =
        static_cast<std::uint64_t>((segment.first_diagonal() + 64) >> diagonal_bits) << 26 |
        (segment.query / std::max(length, kShortAlignment) * 4 + segment.strand % 2 * 2 + 1);
    return std::exchange(cells[cell * 0x9E3779B97F4A7C15 >> shift], cell) == cell;
  });
}

}  // namespace shardblast
