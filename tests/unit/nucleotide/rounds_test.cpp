#include "nucleotide/rounds.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace shardblast {
namespace {

constexpr std::int32_t kSeparation = 6;

/// Some extension that depends on the segment alone: a few are dropped, and some drift off their diagonal.
Segment grown(Segment segment, std::uint32_t longest) {
  std::mt19937 random(segment.query * 31UL + segment.subject);
  const std::uint32_t before = std::min<std::uint32_t>(random() % longest, segment.query);
  const std::uint32_t after = random() % longest;
  segment.query -= before;
  segment.subject -= before;
  segment.query_length += before + after;
  segment.subject_length += before + after + random() % 9;
  segment.score = random() % 8 == 0 ? -1 : segment.score + static_cast<std::int32_t>(random() % 50);
  return segment;
}

std::vector<Segment> one_after_another(std::span<const Segment> segments, std::uint32_t longest) {
  std::vector<Segment> kept;
  for (const Segment& segment : segments) {
    if (std::ranges::any_of(kept, [&](const Segment& outer) { return outer.contains(segment, kSeparation); }))
      continue;
    if (const Segment outcome = grown(segment, longest); outcome.score >= 0) kept.push_back(outcome);
  }
  return kept;
}

TEST(Rounds, KeepWhatExtendingOneAfterAnotherKeeps) {
  for (const std::uint32_t longest : {100, 3000, 40'000}) {
    std::mt19937 random(longest);
    const auto below = [&](std::uint32_t bound) { return static_cast<std::uint32_t>(random() % bound); };
    std::vector<Segment> segments;
    std::vector<SeededPair> pairs;
    for (const std::uint32_t count : {1, 0, 2, 30, 1500}) {
      pairs.push_back({.first_seed = static_cast<std::uint32_t>(segments.size()), .seeds = count});
      for (std::uint32_t at = 0; at < count; ++at) {
        const std::uint32_t query = below(10 * longest);
        segments.push_back(
            {.subject = std::uint64_t{query} + below(40) + std::uint64_t{below(2)} * 5'000'000'000,
             .query = query,
             .subject_length = 30,
             .query_length = 30,
             .score = static_cast<std::int32_t>(below(60)),
             .strand = below(2)});
      }
      std::ranges::sort(std::span(segments).last(count), &Segment::precedes);
    }

    Rounds rounds(segments, pairs, kSeparation);
    std::size_t count = 0;
    for (std::vector<Segment> jobs; !(jobs = rounds.next_jobs()).empty(); ++count) {
      for (Segment& job : jobs) job = grown(job, longest);
      rounds.add_outcomes(jobs);
    }
    EXPECT_LT(count, 40);
    for (const SeededPair& pair : pairs) {
      std::vector<Segment> kept;
      rounds.for_each_kept(
          pair, [&](std::uint32_t /*number*/, const Segment& outcome) { kept.push_back(outcome); });
      EXPECT_TRUE(kept ==
                  one_after_another(std::span(segments).subspan(pair.first_seed, pair.seeds), longest))
          << pair.seeds;
    }
  }
}

}  // namespace
}  // namespace shardblast
