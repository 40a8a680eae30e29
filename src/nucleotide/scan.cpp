#include "nucleotide/scan.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>

#include "kernels/common/stopwatch.hpp"
#include "kernels/common/stretches.hpp"
#include "nucleotide/crowded_pair.hpp"

namespace shardblast {

using kernels::Region;
using kernels::SeededPair;
using kernels::SeededPairs;
using kernels::Segment;

DnaScan::DnaScan(const DnaBatch& batch, kernels::DnaSearch& device, BestHits& best,
                 const ScanContext& context)
    : batch_(batch),
      device_(device),
      best_(best),
      context_(context),
      record_(context.record),
      most_seeds_(context.memory.most_seeds),
      most_words_(std::min(most_seeds_, device.most_words())) {}

void DnaScan::scan(const kernels::Slab& slab, SlabSubjects& subjects) {
  const kernels::SubjectNotes& notes = subjects.notes();
  const auto is_searched = [&](std::uint32_t record) { return notes.is_searched[record] != 0; };
  if (std::ranges::count(notes.is_searched, 1) == 0) return;
  device_.set_subjects(slab, notes);
  kernels::cover_in_stretches(
      0, static_cast<std::uint32_t>(notes.is_searched.size()), [&](std::uint32_t begin, std::uint32_t end) {
        const bool is_one = end - begin == 1;
        while (begin < end && !is_searched(begin)) ++begin;
        while (begin < end && !is_searched(end - 1)) --end;
        if (begin == end) return true;
        Region region{.subject_begin = notes.bounds[begin],
                      .subject_end = notes.bounds[end],
                      .query_end = best_.queries()};
        if (scan_records(region, subjects)) return true;
        if (!is_one) return false;
        region.diagonal_begin = std::int64_t{region.subject_begin} - batch_.packed.longest;
        region.diagonal_end = region.subject_end;
        scan_one_record(subjects, 1,
                        [&](std::uint64_t /*band*/, std::uint64_t& /*origin*/) { return region; });
        return true;
      });
}

void DnaScan::scan(RecordSubject& subject) {
  const auto hold = [&](std::uint64_t band, std::uint64_t& origin) {
    const Region region = subject.hold(band);
    origin = subject.origin();
    return region;
  };
  scan_one_record(subject, subject.bands(), hold);
}

std::optional<kernels::Survey> DnaScan::survey(const Region& region, std::uint64_t most_words,
                                               std::span<const std::uint32_t> room,
                                               std::span<const std::int32_t> least_bounds) {
  context_.poll();
  const Stopwatch watch;
  const std::optional<kernels::Survey> found = device_.survey(region, most_words, room, least_bounds);
  record_.seconds.filter += found ? found->counts.filter_seconds : watch.seconds();
  if (!found) return found;
  record_.seconds.score += found->counts.score_seconds;
  record_.survivors.filter += found->counts.survivors;
  record_.survivors.score += found->seeds;
  return found;
}

/// Aligns each query's pairs, the highest bounds first, until the rest cannot beat the hits that it has.
/// False if the records have too many words.
bool DnaScan::scan_records(const Region& region, HeldRecords& subjects) {
  std::vector<std::int32_t> least_bounds(batch_.packed.size(), kernels::kUnbounded);
  std::vector<std::uint32_t> room(batch_.packed.size());
  tbb::parallel_for(std::uint32_t{0}, region.query_end, [&](std::uint32_t query) {
    const std::int32_t least = best_.least_score(query);
    room[query] = least > 0 ? 0 : best_.usual_count();
    least_bounds[query] = std::max(least, batch_.scales[query].lowest_score);
  });
  const std::optional<kernels::Survey> found = survey(region, most_words_, room, least_bounds);
  if (!found) return false;

  std::uint64_t left = found->pairs;
  for (std::uint32_t begin = 0, end = best_.usual_count(); left > 0;
       begin = end, end += std::min(end, UINT32_MAX - end)) {
    const Stopwatch watch;
    SeededPairs taken = device_.take(begin, end, least_bounds);
    left = taken.pairs.empty() ? 0 : left - taken.pairs.size();
    record_.seconds.score += watch.seconds();
    align(std::move(taken), subjects, least_bounds);
  }
  return true;
}

/// For a record whose words do not fit at once, or whose letters do not: gathers the seeds of some queries, a
/// few diagonals at a time, and then aligns them.
void DnaScan::scan_one_record(HeldRecords& subjects, std::uint64_t bands, const HoldBand& hold) {
  kernels::cover_in_stretches(0, best_.queries(), [&](std::uint32_t begin, std::uint32_t end) {
    end = std::min(end, best_.queries());
    SeededPairs found;
    for (std::uint64_t band = 0; band < bands && begin < end; ++band) {
      std::uint64_t origin = 0;
      Region region = hold(band, origin);
      region.query_begin = begin;
      region.query_end = end;
      if (!add_band_seeds(region, origin, found.seeds)) return false;
    }
    tbb::parallel_sort(found.seeds, [](const Segment& a, const Segment& b) { return a.strand < b.strand; });
    for (std::uint32_t at = 0; const Segment& seed : found.seeds) {
      if (found.pairs.empty() || found.pairs.back().query != seed.strand / 2)
        found.pairs.push_back({.query = seed.strand / 2, .record = seed.record, .first_seed = at});
      ++found.pairs.back().seeds;
      ++at;
    }
    align(std::move(found), subjects, {});
    return true;
  });
}

/// False if there are too many, and fewer queries would have fewer.
bool DnaScan::add_band_seeds(const Region& band, std::uint64_t origin, std::vector<Segment>& seeds) {
  const std::vector<std::uint32_t> room(batch_.packed.size(), UINT32_MAX);
  const std::vector<std::int32_t> least_bounds(batch_.packed.size());
  const auto is_flooded = [&] { return seeds.size() > most_seeds_ && band.query_end - band.query_begin > 1; };
  kernels::cover_in_stretches(
      0, static_cast<std::uint32_t>(band.diagonal_end - band.diagonal_begin),
      [&](std::uint32_t begin, std::uint32_t end) {
        Region part = band;
        part.diagonal_begin = band.diagonal_begin + begin;
        part.diagonal_end = band.diagonal_begin + end;
        const auto clamped = [&](std::int64_t position) {
          return static_cast<std::uint32_t>(
              std::clamp<std::int64_t>(position, band.subject_begin, band.subject_end));
        };
        part.subject_begin = clamped(part.diagonal_begin);
        part.subject_end = clamped(part.diagonal_end + batch_.packed.longest);
        if (is_flooded() || part.subject_begin == part.subject_end) return true;
        // On one diagonal, each position of the queries has a word for each pattern at most, found in two
        // ways.
        const std::uint64_t most_words =
            end - begin == 1 ? 4 * std::uint64_t{batch_.packed.positions()} : most_words_;
        if (!survey(part, most_words, room, least_bounds)) return false;
        std::vector<Segment> more = device_.take(0, UINT32_MAX, least_bounds).seeds;
        for (Segment& seed : more) seed.subject += origin;
        if (seeds.empty()) {
          seeds = std::move(more);
        } else {
          // Room that is never written costs nothing, while each move holds the seeds twice.
          if (const std::size_t size = seeds.size() + more.size(); size > seeds.capacity())
            seeds.reserve(
                std::max(size, std::min(8 * size, context_.memory.one_query_bytes / sizeof(Segment))));
          seeds.insert(seeds.end(), more.begin(), more.end());
        }
        if (band.query_end - band.query_begin == 1)
          require_room_for_query(seeds.size() * sizeof(Segment), context_.memory.one_query_bytes);
        return true;
      });
  return !is_flooded();
}

/// Raises the `least_bounds` of these pairs' queries, if there are any.
void DnaScan::keep(std::span<const SeededPair> pairs, std::span<Hit> hits,
                   std::span<std::int32_t> least_bounds) {
  tbb::parallel_for(std::size_t{0}, pairs.size(), [&](std::size_t first) {
    const std::uint32_t query = pairs[first].query;
    if (first > 0 && pairs[first - 1].query == query) return;
    std::size_t end = first;
    while (end < pairs.size() && pairs[end].query == query) ++end;
    best_.add(query, hits.subspan(first, end - first));
    if (!least_bounds.empty()) least_bounds[query] = std::max(least_bounds[query], best_.least_score(query));
  });
}

void DnaScan::align(SeededPairs found, HeldRecords& subjects, std::span<std::int32_t> least_bounds) {
  // Aligning takes several times the memory of the seeds.
  const PairRoom room{most_seeds_ / 16, context_.memory.one_query_bytes};
  const std::uint64_t seeds_at_once = std::min<std::uint64_t>(most_seeds_ / 4, 1 << 19);
  const Stopwatch watch;
  std::vector<SeededPair> pairs;
  for (auto next = found.pairs.begin(); next != found.pairs.end(); pairs.clear()) {
    const std::uint32_t first_seed = next->first_seed;
    std::uint32_t seeds = 0;
    for (; next != found.pairs.end() && (seeds == 0 || seeds + next->seeds <= seeds_at_once);
         seeds += next++->seeds) {
      if (next->query >= best_.queries()) continue;
      const auto verdict = next->bound == kernels::kUnbounded
                               ? BestHits::Verdict::kAlign
                               : best_.judge(*next, subjects.facts(next->record).ordinal);
      if (verdict == BestHits::Verdict::kAlign) pairs.emplace_back(*next).first_seed -= first_seed;
      if (verdict == BestHits::Verdict::kSkipTheRest) least_bounds[next->query] = kernels::kUnbounded;
    }
    if (pairs.empty()) continue;
    const auto own = std::span(found.seeds).subspan(first_seed, seeds);
    std::vector<Hit> hits;
    if (seeds > most_seeds_ / 4) {
      hits.push_back(align_crowded_pair(batch_, device_, subjects, own, room));
    } else {
      hits = align_pairs(batch_, device_, subjects, pairs, own);
    }
    keep(pairs, hits, least_bounds);
    best_.make_room();
    context_.poll();
  }
  record_.seconds.align += watch.seconds();
}

}  // namespace shardblast
