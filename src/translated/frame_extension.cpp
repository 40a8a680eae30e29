#include "translated/frame_extension.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "align/gapped.hpp"
#include "align/hsp_rules.hpp"
#include "protein/near_identity.hpp"
#include "sequence/alphabet.hpp"
#include "sequence/seg.hpp"

namespace shardblast {
namespace {

using Alignments = std::vector<FramedAlignment>;

/// Whether an alignment meets only those of its own frames, or all of its strand.
enum class Scope { kFrame, kStrand };

/// A part of the translated side, and its alignments, best first.
struct Window {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;  ///< may lie past the frame's
  Alignments alignments;
};

/// Gives each alignment BLAST+'s border, and joins the windows that meet. Alignments need then be compared
/// only within a window, however many a chromosome has.
std::vector<Window> windows_of(Alignments alignments, Scope scope) {
  constexpr std::uint64_t kBorder = 200;
  const auto group = [&](const FramedAlignment& a) {
    return scope == Scope::kFrame ? a.frames() : std::pair(0, 0);
  };
  std::ranges::stable_sort(alignments, {}, [&](const FramedAlignment& a) {
    return std::tuple(group(a), a.along(a.begin), a.frames());
  });
  std::vector<Window> windows;
  for (FramedAlignment& a : alignments) {
    const std::uint64_t begin = a.along(a.begin) - std::min(a.along(a.begin), kBorder);
    if (windows.empty() || group(windows.back().alignments.front()) != group(a) || windows.back().end < begin)
      windows.push_back({.begin = begin});
    windows.back().end = std::max(windows.back().end, a.along(a.end) + kBorder);
    windows.back().alignments.push_back(std::move(a));
  }
  for (Window& window : windows) sort_alignments(window.alignments);
  return windows;
}

Alignments without_redundant(Alignments alignments) {
  Alignments kept;
  for (Window& window : windows_of(std::move(alignments), Scope::kFrame)) {
    drop_redundant(window.alignments);
    std::ranges::move(window.alignments, std::back_inserter(kept));
  }
  return kept;
}

Alignments without_contained_in_strand(Alignments alignments) {
  Alignments kept;
  for (Window& window : windows_of(std::move(alignments), Scope::kStrand)) {
    const std::size_t first = kept.size();
    for (FramedAlignment& a : window.alignments) {
      if (!is_contained(a, std::span(kept).subspan(first))) kept.push_back(std::move(a));
    }
  }
  return kept;
}

/// Reads more of the subject until the alignment ends well within what was read.
FramedAlignment extend_plainly(const FramedAlignment& from, SubjectWindow& subject,
                               const ProteinScoring& scoring, Detail detail) {
  constexpr std::uint64_t kClearance = 256;
  const Letters query = from.query->letters->scored;
  const Point seed = from.seed;
  const auto x_drop = static_cast<int>(
      scoring.statistics.gapped().drop(detail == Detail::kScore ? kFirstDropBits : kFinalDropBits));
  for (std::uint64_t reach = std::min<std::uint64_t>(query.size(), 4096) + 2 * kClearance;; reach *= 4) {
    const std::uint64_t begin = seed.subject - std::min(seed.subject, reach);
    const std::uint64_t end = std::min(subject.length(), seed.subject + reach);
    const Pairing pairing{query, subject.letters(begin, end), &scoring.matrix.scores,
                          scoring.statistics.gaps()};
    Alignment found =
        moved(extend_seed(pairing, {seed.query, seed.subject - begin}, x_drop, detail), {0, begin});
    if ((begin == 0 || found.begin.subject >= begin + kClearance) &&
        (end == subject.length() || found.end.subject + kClearance <= end))
      return {std::move(found), from.query, from.subject_frame};
  }
}

void place_seed(FramedAlignment& gapless, SubjectWindow& subject, const ScoreMatrix& matrix) {
  const Pairing pairing{gapless.query->letters->scored,
                        subject.letters(gapless.begin.subject, gapless.end.subject),
                        &matrix,
                        {}};
  gapless.seed =
      choose_seed(pairing, {gapless.begin.query, 0}, static_cast<std::uint32_t>(pairing.subject.size())).seed;
  // The stretch's middle, where it gives its end.
  const std::uint64_t back = pairing.subject.size() > 11 ? 5 : 0;
  gapless.seed = {gapless.seed.query - back, gapless.seed.subject + gapless.begin.subject - back};
}

Alignments extend_all_plainly(Alignments starts, SubjectFrames& subject, const ProteinScoring& scoring,
                              Detail detail) {
  // BLAST+ takes a query's frames together, but in its first round a subject's one by one.
  const bool is_by_frame = detail == Detail::kScore && !starts.empty() && starts.front().subject_frame != 0;
  Alignments all;
  for (Window& window : windows_of(std::move(starts), is_by_frame ? Scope::kFrame : Scope::kStrand)) {
    Alignments found;
    for (FramedAlignment& start : window.alignments) {
      if (is_contained(start, found)) continue;
      SubjectWindow& frame = subject.scored(start.subject_frame);
      if (detail == Detail::kScore) place_seed(start, frame, scoring.matrix.scores);
      found.push_back(extend_plainly(start, frame, scoring, detail));
    }
    std::ranges::move(found, std::back_inserter(all));
  }
  return all;
}

/// That of an alignment's own reading frame: out to the window's edges, or to a little short of a stop.
Composition composition_around(Letters window, std::uint64_t begin, std::uint64_t end) {
  constexpr std::uint64_t kShortOfStop = 20;
  const auto reach = [&](kernels::Ray ray) -> std::uint64_t {
    for (std::uint64_t at = 0; at < ray.size(); ++at) {
      if (ray[at] == residue('*')) return at - std::min(at, kShortOfStop);
    }
    return ray.size();
  };
  begin -= reach(kernels::Ray::backward(window, begin));
  end += reach(kernels::Ray::forward(window, end));
  Composition composition(window.subspan(begin, end - begin));
  composition.length = window.size();  // which chooses between scaling and refitting
  return composition;
}

/// Aligns the first alignments of one window again, within it, with adjusted matrices.
class WindowAligner {
 public:
  WindowAligner(const Window& window, SubjectFrames& subject, const ProteinScoring& scoring)
      : scoring_(scoring), is_on_query_(window.alignments.front().subject_frame == 0) {
    const FramedAlignment& leader = window.alignments.front();
    SubjectWindow& frame = subject.scored(leader.subject_frame);
    query_ = leader.query->letters->scored;
    if (is_on_query_) {
      origin_.query = window.begin;
      query_ = query_.first(std::min<std::uint64_t>(window.end, query_.size())).subspan(window.begin);
      subject_ = frame.letters(0, frame.length());
    } else {
      origin_.subject = window.begin;
      subject_ = frame.letters(window.begin, std::min(window.end, frame.length()));
    }
    const std::vector<Interval> regions = find_seg_regions(subject_, kSubjectSeg);
    masked_.assign(subject_.begin(), subject_.end());
    mask(masked_, regions, residue('X'));
    has_masks_ = !regions.empty();
    is_identical_ = is_near_identical(local(leader), query_, subject_);
  }

  /// Nothing if either side has no standard residues.
  std::optional<FramedAlignment> align(const FramedAlignment& first) {
    const Alignment start = local(first);
    const bool is_dense = scores_like_identity(start, query_.size(), scoring_.statistics.gapped());
    const Letters subject = is_identical_ && is_dense ? subject_ : Letters(masked_);
    // In blastx the best alignment's matrix serves the window, unless the masking may differ.
    if (!is_on_query_ || !matrix_ || (is_dense != was_dense_ && (has_masks_ || is_identical_))) {
      const Composition rows =
          is_on_query_ ? composition_around(query_, start.begin.query, start.end.query) : Composition(query_);
      const Composition columns = is_on_query_
                                      ? Composition(subject)
                                      : composition_around(subject, start.begin.subject, start.end.subject);
      if (rows.residues == 0 || columns.residues == 0) return std::nullopt;
      matrix_ = scoring_.adjuster.value().adjust(rows, columns);
      ++matrices_;
    }
    was_dense_ = is_dense;
    const AdjustedMatrix& matrix = matrix_.value();
    return FramedAlignment{
        moved(extend_adjusted(query_, subject, start.seed, matrix.scores, scoring_), origin_), first.query,
        first.subject_frame, matrix.adjustment};
  }

  /// With different matrices, one alignment can come out with different ends.
  [[nodiscard]] bool repeats(const FramedAlignment& a, const FramedAlignment& earlier) const {
    const auto follows = [&](Point point, Point edge) {
      return point.diagonal() == edge.diagonal() &&
             contains(earlier, {.score = a.score, .begin = point, .end = point});
    };
    return matrices_ > 1 && a.frames() == earlier.frames() &&
           (follows(a.begin, earlier.begin) || follows(a.end, earlier.end));
  }

 private:
  [[nodiscard]] Alignment local(const Alignment& alignment) const {
    return moved(alignment, {-origin_.query, -origin_.subject});
  }

  const ProteinScoring& scoring_;
  bool is_on_query_;
  Point origin_;
  Letters query_;
  Letters subject_;
  std::vector<Letter> masked_;
  bool has_masks_ = false;
  bool is_identical_ = false;
  bool was_dense_ = false;
  std::optional<AdjustedMatrix> matrix_;
  int matrices_ = 0;
};

Alignments extend_all_adjusted(Alignments firsts, SubjectFrames& subject, const ProteinScoring& scoring) {
  constexpr double kLeadBits = 2;
  const auto lead = static_cast<std::int64_t>(kFineScale * scoring.statistics.gapped().drop(kLeadBits)) + 1;
  Alignments done;
  Alignments near;
  std::vector<Window> windows = windows_of(std::move(firsts), Scope::kFrame);
  // BLAST+'s order, which settles who hides whom.
  std::ranges::stable_sort(windows, {}, [&](const Window& window) {
    const int frame = window.alignments.front().subject_frame;
    return std::pair(window.begin,
                     frame == 0 ? window.end : std::min(window.end, frame_length(subject.length(), frame)));
  });
  for (const Window& window : windows) {
    const auto passed = std::ranges::stable_partition(
        near, [&](const FramedAlignment& a) { return a.along(a.end) >= window.begin; });
    std::ranges::move(passed, std::back_inserter(done));
    near.erase(passed.begin(), passed.end());

    std::optional<WindowAligner> aligner;
    for (const FramedAlignment& first : window.alignments) {
      // As in BLAST+, a much better alignment hides those within it in the subject's other frames too.
      const Alignment raised{
          .score = kFineScale * first.score + lead, .begin = first.begin, .end = first.end};
      const auto hides = [&](const FramedAlignment& outer) {
        return outer.query == first.query && contains(outer, raised);
      };
      if (std::ranges::any_of(near, hides)) continue;
      if (!aligner) aligner.emplace(window, subject, scoring);
      std::optional<FramedAlignment> found = aligner->align(first);
      if (found &&
          std::ranges::none_of(near, [&](const FramedAlignment& a) { return aligner->repeats(*found, a); }))
        near.push_back(std::move(*found));
    }
  }
  std::ranges::move(near, std::back_inserter(done));
  return done;
}

}  // namespace

Alignments extend_first(Alignments gapless, SubjectFrames& subject, const ProteinScoring& scoring) {
  return without_redundant(extend_all_plainly(std::move(gapless), subject, scoring, Detail::kScore));
}

Alignments extend_finally(Alignments firsts, SubjectFrames& subject, const ProteinScoring& scoring) {
  Alignments found = scoring.adjuster
                         ? extend_all_adjusted(std::move(firsts), subject, scoring)
                         : extend_all_plainly(std::move(firsts), subject, scoring, Detail::kPath);
  std::erase_if(found, [](const Alignment& alignment) { return alignment.path.empty(); });
  found = without_redundant(std::move(found));
  return scoring.adjuster ? std::move(found) : without_contained_in_strand(std::move(found));
}

}  // namespace shardblast
