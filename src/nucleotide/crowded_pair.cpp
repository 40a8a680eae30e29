#include "nucleotide/crowded_pair.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>

#include "search/candidate.hpp"

namespace shardblast {
namespace {

using kernels::Segment;

struct Stretch {
  std::size_t first_seed;
  PartialHit found;
  std::uint64_t bytes_so_far;  ///< of its HSPs and those before
};

/// At the widest gap between seeds, after `least` of them and before a quarter more.
std::size_t choose_end(std::span<const Segment> seeds, std::size_t least) {
  if (least + least / 4 >= seeds.size()) return seeds.size();
  std::size_t end = least;
  std::uint64_t covered = 0;
  for (std::uint64_t widest = 0, at = 0; at <= least + least / 4; ++at) {
    if (at >= least && seeds[at].subject > covered + widest) {
      widest = seeds[at].subject - covered;
      end = at;
    }
    covered = std::max(covered, seeds[at].subject_end());
  }
  return end;
}

std::uint64_t bytes_of(const Hit& hit) {
  std::uint64_t bytes = 0;
  for (const Hsp& hsp : hit.hsps) bytes += 2 * (sizeof hsp + hsp.query_row.size()) + sizeof(Segment);
  return bytes;
}

/// Drops the HSPs that -max_hsps will. Only earlier stretches count, since a later one may be aligned anew.
void drop_outranked(PartialHit& found, std::span<const Stretch> earlier, std::size_t most_hsps) {
  std::vector<const Segment*> all;
  all.reserve(found.segments.size());
  for (const Segment& segment : found.segments) all.push_back(&segment);
  for (const Stretch& stretch : earlier) {
    for (const Segment& segment : stretch.found.segments) all.push_back(&segment);
  }
  if (all.size() <= most_hsps) return;
  const auto last = all.begin() + static_cast<std::ptrdiff_t>(most_hsps) - 1;
  std::ranges::nth_element(all, last, [](const Segment* a, const Segment* b) { return a->precedes(*b); });
  std::vector<Segment> segments;
  std::vector<Hsp> hsps;
  for (std::size_t at = 0; at < found.segments.size(); ++at) {
    if ((*last)->precedes(found.segments[at])) continue;
    segments.push_back(found.segments[at]);
    hsps.push_back(std::move(found.hit.hsps[at]));
  }
  found.segments = std::move(segments);
  found.hit.hsps = std::move(hsps);
}

Hit join(std::span<Stretch> stretches, std::size_t most_hsps) {
  Hit hit;
  std::vector<std::pair<const Segment*, Hsp*>> all;
  for (Stretch& stretch : stretches) {
    auto& [own, segments, reach] = stretch.found;
    for (std::size_t at = 0; at < segments.size(); ++at) all.emplace_back(&segments[at], &own.hsps[at]);
    if (!segments.empty()) hit = {.ordinal = own.ordinal, .length = own.length};
  }
  std::ranges::sort(all, [](const auto& a, const auto& b) { return a.first->precedes(*b.first); });
  all.resize(std::min(all.size(), most_hsps));
  hit.hsps.reserve(all.size());
  for (const auto& [segment, hsp] : all) hit.hsps.push_back(std::move(*hsp));
  return hit;
}

}  // namespace

Hit align_crowded_pair(const DnaBatch& batch, kernels::DnaSearch& device, HeldRecords& subjects,
                       std::span<Segment> seeds, const PairRoom& room) {
  tbb::parallel_sort(seeds, [](const Segment& a, const Segment& b) { return a.subject < b.subject; });
  const std::optional<std::uint32_t> most_hsps = batch.setup.settings().max_hsps;
  std::vector<Stretch> done;
  for (std::size_t first = 0, count = room.seeds_at_once; first < seeds.size();) {
    const auto own = seeds.subspan(first, choose_end(seeds.subspan(first), count));
    PartialHit found = align_part(batch, device, subjects, {own.begin(), own.end()}, room.bytes);
    if (!done.empty() && found.reach.begin <= done.back().found.reach.end) {
      // Doubling keeps the work linear where one alignment runs through all.
      count = std::max(first + own.size() - done.back().first_seed, 2 * (first - done.back().first_seed));
      first = done.back().first_seed;
      done.pop_back();
      continue;
    }
    if (most_hsps) drop_outranked(found, done, *most_hsps);
    const std::uint64_t bytes = bytes_of(found.hit) + (done.empty() ? 0 : done.back().bytes_so_far);
    require_room_for_query(bytes, room.bytes);
    done.push_back({first, std::move(found), bytes});
    first += own.size();
    count = room.seeds_at_once;
  }
  return join(done, most_hsps.value_or(UINT32_MAX));
}

}  // namespace shardblast
