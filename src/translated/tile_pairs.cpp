#include "translated/tile_pairs.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "cluster/message.hpp"

namespace shardblast {
namespace {

/// One by one, as small numbers then pack small.
void transfer(auto& pair, auto&& archive) {
  auto& [query, subject, score] = pair.region;
  archive(query.frame, query.begin, query.end, subject.frame, subject.begin, subject.end, score,
          pair.frame_residues, pair.record_length);
}

void for_each_tile_pair(const Candidate& candidate, const auto& visit) {
  for (Archive<Unpacking> archive{{candidate.payload}}; !archive.bytes.empty();) {
    TilePair pair;
    transfer(pair, archive);
    visit(pair);
  }
}

/// How far apart tiles may lie, on a protein or on DNA, for sum statistics to join their HSPs.
std::uint64_t reach_of(const TranslatedScoring& scoring, bool has_introns) {
  if (scoring.linking == Linking::kEven) return UINT64_MAX / 2;
  return scoring.linking == Linking::kUneven && has_introns ? scoring.longest_intron : 0;
}

/// Visits each run of pairs whose tiles are within reach, one after another, on a strand of one sequence.
void for_each_chain(std::span<const TilePair*> pairs, FrameRange Region::* side, std::uint64_t reach,
                    const std::function<void(std::span<const TilePair*>)>& visit) {
  const auto place = [&](const TilePair* pair) {
    return std::pair((pair->region.*side).frame < 0, (pair->region.*side).begin);
  };
  std::ranges::sort(pairs, {}, place);
  while (!pairs.empty()) {
    const bool is_reverse = place(pairs.front()).first;
    std::size_t size = 0;
    for (std::uint64_t end = place(pairs.front()).second;
         size < pairs.size() && place(pairs[size]) <= std::pair(is_reverse, end); ++size) {
      end = std::max(end, (pairs[size]->region.*side).end + reach);
    }
    visit(pairs.first(size));
    pairs = pairs.subspan(size);
  }
}

/// The highest sum of scores that one alignment, or one set of linked HSPs, could collect.
std::int64_t best_sum(std::span<const TilePair> pairs, const TranslatedScoring& scoring) {
  std::vector<const TilePair*> all;
  for (const TilePair& pair : pairs) all.push_back(&pair);
  std::int64_t most = 0;
  const std::uint64_t subject_reach = reach_of(scoring, scoring.translates_subject);
  const std::uint64_t query_reach = reach_of(scoring, !scoring.translates_subject);
  for_each_chain(all, &Region::subject, subject_reach, [&](std::span<const TilePair*> along_subject) {
    for_each_chain(along_subject, &Region::query, query_reach, [&](std::span<const TilePair*> chain) {
      std::int64_t sum = 0;
      for (const TilePair* pair : chain) sum += pair->region.score;
      most = std::max(most, sum);
    });
  });
  return most;
}

}  // namespace

Candidate to_part(const TilePair& pair, double evalue, std::uint64_t ordinal) {
  Candidate part{.key = {evalue, pair.region.score, ordinal}};
  transfer(pair, [&](const auto&... values) { part.payload = pack(values...); });
  return part;
}

std::vector<Region> regions_of(const Candidate& candidate) {
  std::vector<Region> regions;
  for_each_tile_pair(candidate, [&](const TilePair& pair) { regions.push_back(pair.region); });
  std::ranges::sort(regions, {}, [](const Region& region) {
    const auto& [query, subject, score] = region;
    return std::tuple(query.frame, subject.frame, query.begin, subject.begin, score);
  });
  return regions;
}

Candidate join_tile_pairs(std::span<const Candidate> parts, const TranslatedScoring& scoring) {
  if (parts.size() == 1) return parts.front();
  Candidate joined{.key = std::ranges::min_element(parts, {}, &Candidate::key)->key};
  for (const Candidate& part : parts) joined.payload += part.payload;
  joined.payload.shrink_to_fit();
  std::vector<TilePair> pairs;
  pairs.reserve(parts.size());
  for_each_tile_pair(joined, [&](const TilePair& pair) { pairs.push_back(pair); });
  if (const std::int64_t most = best_sum(pairs, scoring); most > joined.key.score()) {
    const std::uint64_t frame_residues =
        std::ranges::min(pairs, {}, &TilePair::frame_residues).frame_residues;
    const double evalue =
        scoring.evalue(static_cast<double>(most), frame_residues, pairs.front().record_length);
    joined.hope = HitOrder(evalue, most, joined.ordinal()).badness();
  }
  return joined;
}

}  // namespace shardblast
