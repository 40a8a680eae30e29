#include "align/frame_seeds.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "align/linking.hpp"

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

int x_drop_of(const MeasuredFrame& frame) {
  return static_cast<int>(std::ceil(frame.ungapped.drop(kUngappedDropBits)));
}

/// Goes on with an extension that the edge of an area may have cut short.
void extend_further(FramedAlignment& gapless, bool forward, SubjectWindow& subject,
                    const ScoreMatrix& matrix) {
  Point& edge = forward ? gapless.end : gapless.begin;
  const Letters letters = gapless.query->letters->scored;
  const auto query =
      forward ? kernels::Ray::forward(letters, edge.query) : kernels::Ray::backward(letters, edge.query);
  const int x_drop = x_drop_of(*gapless.query);
  std::int64_t sum = 0;
  std::int64_t best = 0;
  std::uint64_t length = 0;
  std::uint64_t at = 0;
  for (std::uint64_t most = kBlockOverlap;; most *= 2) {
    const kernels::Ray ray = subject.ray(edge.subject, forward, most);
    for (; at < std::min(ray.size(), query.size()) && best - sum < x_drop; ++at) {
      sum += matrix[query[at]][ray[at]];
      if (sum > best) best = sum, length = at + 1;
    }
    if (at < most) break;
  }
  gapless.score += best;
  edge = forward ? Point{edge.query + length, edge.subject + length}
                 : Point{edge.query - length, edge.subject - length};
}

}  // namespace

/// Areas overlap, and alignments run out of them; this keeps each once.
class FrameSeeder::Found {
 public:
  /// Whether an earlier area has given this stretch of its diagonal.
  [[nodiscard]] bool covers(const FramedAlignment& a) const {
    const auto next = begins_.lower_bound({line_of(a), a.end.query});
    return next != begins_.end() && next->first.first == line_of(a) && next->second <= a.begin.query;
  }

  void add(std::span<const FramedAlignment> area) {
    for (const FramedAlignment& a : area) {
      if (begins_.try_emplace({line_of(a), a.end.query}, a.begin.query).second) all_.push_back(a);
    }
  }

  std::vector<FramedAlignment> release() { return std::move(all_); }

 private:
  using Line = std::pair<std::pair<int, int>, std::int64_t>;
  static Line line_of(const FramedAlignment& a) { return {a.frames(), a.begin.diagonal()}; }

  std::vector<FramedAlignment> all_;
  std::map<std::pair<Line, std::uint64_t>, std::uint64_t> begins_;  ///< by line and end, in the query
};

std::vector<FrameSeeder::Area> FrameSeeder::areas_around(std::span<const Region> regions) const {
  constexpr std::uint64_t kLongestJoined = 1 << 16;
  // Room for an HSP that is too weak for the scan, but would be linked.
  const std::uint64_t margin = kBlockOverlap + std::max(kLinkGap, scoring_.longest_intron);
  const std::uint64_t query_margin = scoring_.translates_subject ? kBlockOverlap + kLinkGap : margin;
  const std::uint64_t longest = frames_.front().letters->real.size();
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
  std::vector<Area> joined;
  for (Area area : areas) {
    if (!joined.empty() && joined.back().block == area.block && area.begin <= joined.back().end) {
      Area& last = joined.back();
      if (area.end <= last.end) continue;
      if (last.end - last.begin < kLongestJoined) {
        last.end = area.end;
        continue;
      }
      area.begin = last.end - kBlockOverlap;
    }
    joined.push_back(area);
  }
  return joined;
}

std::shared_ptr<const WordSeeder> FrameSeeder::words_of(const MeasuredFrame& frame,
                                                        std::uint64_t block) const {
  constexpr std::size_t kMostKept = 48;
  const std::pair key(frame.letters->frame, block);
  std::unique_lock lock(mutex_);
  if (const auto kept = words_.find(key); kept != words_.end()) return kept->second;
  lock.unlock();
  const FrameRange range = range_of(*frame.letters, block);
  SeedRules rules = scoring_.protein.seeds;
  rules.x_drop = x_drop_of(frame);
  auto words = std::make_shared<const WordSeeder>(
      Letters(frame.letters->masked).subspan(range.begin, range.end - range.begin),
      scoring_.protein.matrix.scores, rules);
  lock.lock();
  if (words_.size() == kMostKept) words_.clear();
  return words_[key] = std::move(words);
}

void FrameSeeder::search(const Area& area, const MeasuredFrame& frame, int subject_frame,
                         SubjectWindow& subject, Found& found) const {
  const FrameRange block = range_of(*frame.letters, area.block);
  const Point begin{block.begin, area.begin};
  const Point end{block.end, std::min(area.end, subject.length())};
  if (begin.query >= end.query || begin.subject >= end.subject) return;
  const ScoreMatrix& matrix = scoring_.protein.matrix.scores;
  const Pairing pairing{Letters(frame.letters->scored).subspan(begin.query, end.query - begin.query),
                        subject.letters(begin.subject, end.subject),
                        &matrix,
                        {}};
  const auto is_near = [](std::uint64_t place, std::uint64_t edge, std::uint64_t sequences_end) {
    return edge != sequences_end && std::max(place, edge) - std::min(place, edge) < kBlockOverlap;
  };
  std::vector<FramedAlignment> fresh;
  for (const Alignment& local : words_of(frame, area.block)->find(pairing, frame.trigger)) {
    FramedAlignment gapless{moved(local, begin), &frame, subject_frame};
    if (found.covers(gapless)) continue;
    if (is_near(gapless.begin.query, begin.query, 0) || is_near(gapless.begin.subject, begin.subject, 0))
      extend_further(gapless, false, subject, matrix);
    if (is_near(gapless.end.query, end.query, frame.letters->real.size()) ||
        is_near(gapless.end.subject, end.subject, subject.length()))
      extend_further(gapless, true, subject, matrix);
    gapless.path = {
        {kernels::Step::kPair, static_cast<std::uint32_t>(gapless.end.query - gapless.begin.query)}};
    fresh.push_back(std::move(gapless));
  }
  found.add(fresh);
}

std::vector<FramedAlignment> FrameSeeder::find(SubjectFrames& subject,
                                               std::span<const Region> regions) const {
  if (regions.empty() || frames_.empty()) return {};
  const int query_strand = strand_of(regions.front().query.frame);
  const int subject_strand = strand_of(regions.front().subject.frame);
  Found found;
  for (const Area& area : areas_around(regions)) {
    for (int shift = 1; shift <= (subject_strand == 0 ? 1 : 3); ++shift) {
      const int subject_frame = subject_strand * shift;
      for (const MeasuredFrame& frame : frames_) {
        if (strand_of(frame.letters->frame) == query_strand)
          search(area, frame, subject_frame, subject.scored(subject_frame), found);
      }
    }
  }
  return found.release();
}

}  // namespace shardblast
