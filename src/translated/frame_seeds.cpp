#include "translated/frame_seeds.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "align/gapped.hpp"
#include "kernels/protein_words/steps.hpp"
#include "translated/linking.hpp"

namespace shardblast {
namespace {

/// A contig's words are listed a block at a time.
constexpr std::uint64_t kBlock = 2048;
/// More than two hits lie apart.
constexpr std::uint64_t kBlockOverlap = 128;

std::uint64_t before(std::uint64_t place, std::uint64_t distance) {
  return place - std::min(place, distance);
}

FrameRange range_of(const QueryFrame& frame, std::uint64_t block) {
  const std::uint64_t size = frame.real.size();
  if (frame.frame == 0) return {0, 0, size};
  return {frame.frame, std::min(size, block * kBlock), std::min(size, (block + 1) * kBlock + kBlockOverlap)};
}

/// The parts of these stretches that lie in a range, counted from its start.
std::vector<kernels::Stretch> within(std::span<const Interval> stretches, std::uint64_t begin,
                                     std::uint64_t end) {
  std::vector<kernels::Stretch> parts;
  for (auto each = std::ranges::upper_bound(stretches, begin, {}, &Interval::end);
       each != stretches.end() && each->begin < end; ++each)
    parts.push_back({static_cast<std::uint32_t>(before(each->begin, begin)),
                     static_cast<std::uint32_t>(std::min<std::uint64_t>(each->end, end) - begin)});
  return parts;
}

int x_drop_of(const MeasuredFrame& frame, const TranslatedScoring& scoring) {
  return static_cast<int>(std::ceil(frame.ungapped.drop(scoring.protein.drops.gapless)));
}

/// Goes on with an extension that the edge of an area may have cut short.
void extend_further(FramedAlignment& gapless, bool forward, SubjectWindow& subject, int x_drop) {
  Point& edge = forward ? gapless.end : gapless.begin;
  const Profile query = gapless.query->scored();
  const std::uint64_t room = forward ? query.size() - edge.query : edge.query;
  kernels::GaplessWalk walk{x_drop};
  for (std::uint64_t most = kBlockOverlap;; most *= 2) {
    const kernels::Ray ray = subject.ray(edge.subject, forward, std::min(most, room));
    const auto score = [&](int at) {
      return query[forward ? edge.query + at : edge.query - 1 - at][ray[at]];
    };
    if (!walk.go(static_cast<int>(ray.size()), score) || ray.size() < most) break;
  }
  gapless.score += walk.best;
  const std::uint64_t length = walk.length;
  edge = forward ? Point{edge.query + length, edge.subject + length}
                 : Point{edge.query - length, edge.subject - length};
}

}  // namespace

std::uint64_t BlockWords::blocks_of(std::span<const MeasuredFrame> frames) {
  const QueryFrame& longest = *frames.front().letters;
  return longest.frame == 0 ? 1 : longest.real.size() / kBlock + 1;
}

BlockWords::BlockWords(const TranslatedScoring& scoring, std::span<const MeasuredFrame> frames,
                       std::uint64_t first_block)
    : frames_(frames), first_block_(first_block) {
  SeedRules rules = scoring.protein.seeds;
  for (std::uint64_t block = first_block; block < std::min(end_block(), blocks_of(frames)); ++block) {
    for (const MeasuredFrame& frame : frames) {
      const FrameRange range = range_of(*frame.letters, block);
      rules.x_drop = x_drop_of(frame, scoring);
      words_.emplace_back(frame.masked().part(range.begin, range.end - range.begin), rules);
    }
  }
}

FrameSeeder::FrameSeeder(const TranslatedScoring& scoring, std::span<const MeasuredFrame> frames,
                         std::span<const Region> regions, std::vector<Interval> unmasked)
    : scoring_(scoring),
      frames_(frames),
      query_strand_(strand_of(regions.front().query.frame)),
      subject_strand_(strand_of(regions.front().subject.frame)),
      unmasked_(std::move(unmasked)),
      areas_(areas_around(regions)) {}

std::vector<FrameSeeder::Area> FrameSeeder::areas_around(std::span<const Region> regions) const {
  constexpr std::uint64_t kLongestJoined = 1 << 16;
  // Room for an HSP that is too weak for the scan, but would be linked.
  const std::uint64_t margin = kBlockOverlap + std::max(kLinkGap, scoring_.longest_intron);
  const std::uint64_t query_margin = scoring_.translates_subject ? kBlockOverlap + kLinkGap : margin;
  std::uint64_t longest = 0;
  for (const MeasuredFrame& frame : frames_) {
    if (strand_of(frame.letters->frame) == query_strand_)
      longest = std::max(longest, frame.letters->real.size());
  }
  std::vector<Area> areas;
  for (const auto& [query, subject, score] : regions) {
    const std::uint64_t last =
        query.frame == 0 ? 0
                         : before(std::min(longest, query.end + query_margin), kBlockOverlap + 1) / kBlock;
    for (std::uint64_t block = std::min(last, before(query.begin, query_margin) / kBlock); block <= last;
         ++block)
      areas.push_back({block, before(subject.begin, margin), subject.end + margin});
  }
  std::ranges::sort(areas);
  std::size_t joined = 0;
  for (Area area : areas) {
    if (joined > 0 && areas[joined - 1].block == area.block && area.begin <= areas[joined - 1].end) {
      Area& last = areas[joined - 1];
      if (area.end <= last.end) continue;
      if (last.end - last.begin < kLongestJoined) {
        last.end = area.end;
        continue;
      }
      area.begin = last.end - kBlockOverlap;
    }
    areas[joined++] = area;
  }
  areas.resize(joined);
  return areas;
}

bool FrameSeeder::is_known(const FramedAlignment& a) const {
  const auto next = begins_.lower_bound({line_of(a), a.end.query});
  return next != begins_.end() && next->first.first == line_of(a) && next->second <= a.begin.query;
}

void FrameSeeder::add_seeds(const Search& search, std::span<const kernels::Gapless> seeds,
                            SubjectWindow& subject) {
  const MeasuredFrame& frame = *search.frame;
  const Point begin = search.begin;
  const Point end = search.end;
  const auto is_near = [](std::uint64_t place, std::uint64_t edge, std::uint64_t sequences_end) {
    return edge != sequences_end && std::max(place, edge) - std::min(place, edge) < kBlockOverlap;
  };
  const std::size_t first_fresh = found_.size();
  for (const kernels::Gapless& seed : seeds) {
    FramedAlignment gapless{moved(to_alignment(seed), begin), &frame, search.subject_frame};
    if (is_known(gapless)) continue;
    if (is_near(gapless.begin.query, begin.query, 0) || is_near(gapless.begin.subject, begin.subject, 0))
      extend_further(gapless, false, subject, x_drop_of(frame, scoring_));
    if (is_near(gapless.end.query, end.query, frame.letters->real.size()) ||
        is_near(gapless.end.subject, end.subject, subject.length()))
      extend_further(gapless, true, subject, x_drop_of(frame, scoring_));
    if (!scoring_.has_gaps)
      gapless.path = {
          {kernels::Step::kPair, static_cast<std::uint32_t>(gapless.end.query - gapless.begin.query)}};
    found_.push_back(std::move(gapless));
  }
  if (areas_.size() == 1 && seeds.size() < 2) return;  // as of most reads: nothing can come twice
  const auto fresh = std::span(found_).subspan(first_fresh);
  const auto repeats = std::ranges::remove_if(fresh, [&](const FramedAlignment& a) {
    return !begins_.try_emplace({line_of(a), a.end.query}, a.begin.query).second;
  });
  found_.resize(found_.size() - repeats.size());
}

void FrameSeeder::ask(const BlockWords& words, SubjectFrames& subject, kernels::ProteinJobs& jobs) {
  const auto ask_for = [&](const Area& area, const MeasuredFrame& frame, int subject_frame) {
    SubjectWindow& letters = subject.scored(subject_frame);
    const FrameRange block = range_of(*frame.letters, area.block);
    const Point begin{block.begin, area.begin};
    const Point end{block.end, std::min(area.end, letters.length())};
    if (begin.query >= end.query || begin.subject >= end.subject) return;
    const std::vector<kernels::Stretch> stretches = within(unmasked_, begin.subject, end.subject);
    if (stretches.empty() && !unmasked_.empty()) return;
    const kernels::SeedJob job{&words.of(frame, area.block),
                               Letters(frame.letters->scored).first(end.query).subspan(begin.query),
                               letters.letters(begin.subject, end.subject), frame.trigger, stretches};
    searches_.push_back({&frame, subject_frame, begin, end, jobs.add(job)});
  };
  searches_.reserve(kFrames.size() / 2);
  for (; needs(words); ++next_area_) {
    for (int shift = 1; shift <= (subject_strand_ == 0 ? 1 : 3); ++shift) {
      for (const MeasuredFrame& frame : frames_) {
        if (strand_of(frame.letters->frame) == query_strand_)
          ask_for(areas_[next_area_], frame, subject_strand_ * shift);
      }
    }
  }
}

void FrameSeeder::take(SubjectFrames& subject, kernels::ProteinJobs& jobs) {
  for (const Search& search : std::exchange(searches_, {})) {
    if (jobs.seeds(search.result).empty()) continue;
    sort_seeds(jobs.seeds(search.result));
    add_seeds(search, jobs.seeds(search.result), subject.scored(search.subject_frame));
  }
  if (next_area_ == areas_.size()) begins_.clear();
}

}  // namespace shardblast
