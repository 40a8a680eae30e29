#include "protein/rounds.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "align/hsp_rules.hpp"
#include "kernels/smith_waterman/contract.hpp"
#include "protein/adjusted_round.hpp"
#include "protein/sections.hpp"
#include "protein/waves.hpp"

namespace shardblast {
namespace {

/// A pair's way through a round with the plain scores: each start that no earlier result contains is
/// extended.
class PlainRound {
 public:
  PlainRound(StrandPair& pair, const ProteinScoring& scoring, Detail detail)
      : pair_(pair), scoring_(scoring), detail_(detail) {
    // BLAST+ takes a query's frames together, but in its first round a subject's one by one.
    const bool is_by_frame =
        detail == Detail::kScore && !pair.alignments.empty() && pair.alignments.front().subject_frame != 0;
    sections_ = sections_of(std::exchange(pair.alignments, {}), is_by_frame ? Scope::kFrame : Scope::kStrand);
  }

  std::optional<AnchorJob> next_job() {
    if (!is_cut_short_ && !advance()) return std::nullopt;
    const Point anchor = start_->seed;
    SubjectWindow& subject = frame();
    read_ = {anchor.subject - std::min(anchor.subject, reach_),
             std::min(subject.length(), anchor.subject + reach_)};
    return AnchorJob{start_->query->scored(),
                     subject.letters(read_.begin, read_.end),
                     scoring_.statistics.gaps(),
                     scoring_.x_drop(detail_ == Detail::kScore ? scoring_.drops.first : scoring_.drops.final),
                     {anchor.query, anchor.subject - read_.begin},
                     detail_};
  }

  /// More of the subject is read until the alignment ends well within what was read.
  void take(Alignment local) {
    Alignment found = moved(std::move(local), {0, read_.begin});
    is_cut_short_ = (read_.begin > 0 && found.begin.subject < read_.begin + kClearance) ||
                    (read_.end < frame().length() && found.end.subject + kClearance > read_.end);
    reach_ *= 4;
    if (is_cut_short_) return;
    add_outer({found.score, found.begin, found.end});
    pair_.alignments.push_back({std::move(found), start_->query, start_->subject_frame});
  }

 private:
  static constexpr std::uint64_t kClearance = 256;

  SubjectWindow& frame() { return pair_.subject->scored(start_->subject_frame); }

  /// As in BLAST+, of two results that share an end only the better, or the shorter, hides later starts.
  void add_outer(const Alignment& found) {
    const auto order = [](const Alignment& a) {
      return std::tuple(-a.score, a.end.query - a.begin.query, a.end.subject - a.begin.subject);
    };
    const auto is_rival = [&](const Alignment& outer) { return share_an_end(outer, found); };
    const auto wins = [&](const Alignment& outer) { return is_rival(outer) && order(outer) <= order(found); };
    if (std::ranges::any_of(outers_, wins)) return;
    std::erase_if(outers_, is_rival);
    outers_.push_back(found);
  }

  bool advance() {
    for (; section_ < sections_.size(); ++section_, next_ = 0, outers_.clear()) {
      while (next_ < sections_[section_].alignments.size()) {
        start_ = &sections_[section_].alignments[next_++];
        if (is_contained(*start_, outers_)) continue;
        const Profile query = start_->query->scored();
        if (detail_ == Detail::kScore) {
          start_->seed =
              choose_anchor(query, start_->begin, frame().letters(start_->begin.subject, start_->end.subject))
                  .anchor;
        }
        reach_ = start_->subject_frame == 0 ? frame().length()
                                            : std::min<std::uint64_t>(query.size(), 4096) + 2 * kClearance;
        return true;
      }
    }
    return false;
  }

  StrandPair& pair_;
  const ProteinScoring& scoring_;
  Detail detail_;
  std::vector<Section> sections_;
  std::size_t section_ = 0;
  std::size_t next_ = 0;           ///< in that section
  std::vector<Alignment> outers_;  ///< its results that may contain a start
  FramedAlignment* start_ = nullptr;
  std::uint64_t reach_ = 0;
  Interval read_;
  bool is_cut_short_ = false;
};

/// Seeks a pair's optimum where its alignments fall short of it; with -use_sw_tback, that of each section.
class OptimumRound {
 public:
  OptimumRound(StrandPair& pair, const ProteinScoring& scoring, FramedAlignments& optima)
      : pair_(pair), scoring_(scoring), optima_(optima) {
    // Before an adjustment the optimum serves only as an anchor, and it is slow to find.
    const std::int32_t enough = pair.best_score - (scoring.adjuster ? pair.best_score / 5 : 0);
    const auto suffices = [&](const Alignment& alignment) { return alignment.score >= enough; };
    if (pair.best_score > 0 && std::ranges::none_of(pair.alignments, suffices)) {
      sections_.push_back({.alignments = {{{}, pair.query}}});
    } else if (scoring.seeks_every_optimum) {
      sections_ = sections_of(pair.alignments, Scope::kFrame);
    }
  }

  std::optional<OptimumJob> next_job() {
    if (sections_.empty()) return std::nullopt;
    const Section& section = sections_.back();
    const SectionLetters letters(section, section.alignments.front().query->masked(), *pair_.subject);
    origin_ = letters.origin;
    return OptimumJob{letters.query, letters.subject, scoring_.statistics.gaps(),
                      scoring_.x_drop(scoring_.drops.final),
                      pair_.best_score > 0 ? pair_.best_score : kernels::kNoKnownScore};
  }

  void take(Alignment local) {
    const FramedAlignment& leader = sections_.back().alignments.front();
    if (local.score > 0) {
      optima_.push_back({moved(std::move(local), origin_), leader.query, leader.subject_frame});
      optima_.back().is_optimum = true;
    }
    sections_.pop_back();
  }

 private:
  StrandPair& pair_;
  const ProteinScoring& scoring_;
  FramedAlignments& optima_;
  std::vector<Section> sections_;
  Point origin_;
};

template <class Round>
std::vector<Round*> addresses_of(std::vector<Round>& rounds) {
  std::vector<Round*> addresses(rounds.size());
  std::ranges::transform(rounds, addresses.begin(), [](Round& round) { return &round; });
  return addresses;
}

void extend_plainly(std::span<StrandPair> pairs, const ProteinScoring& scoring, Detail detail) {
  std::vector<PlainRound> rounds;
  rounds.reserve(pairs.size());
  for (StrandPair& pair : pairs) rounds.emplace_back(pair, scoring, detail);
  for (auto open = addresses_of(rounds); !open.empty();) open = run_wave(open, &PlainRound::next_job);
}

void extend_adjusted(std::span<StrandPair> pairs, const ProteinScoring& scoring) {
  std::vector<AdjustedRound> rounds;
  rounds.reserve(pairs.size());
  for (StrandPair& pair : pairs) rounds.emplace_back(pair, scoring);
  for (auto open = addresses_of(rounds); !open.empty();) {
    run_wave(open, &AdjustedRound::advance);
    open = run_wave(open, &AdjustedRound::extension_job);
  }
}

/// For each pair, one of the same sequences that holds its missed optima.
std::vector<StrandPair> find_optima(std::span<StrandPair> pairs, const ProteinScoring& scoring) {
  std::vector<StrandPair> optima;
  std::vector<OptimumRound> rounds;
  optima.reserve(pairs.size());
  rounds.reserve(pairs.size());
  for (StrandPair& pair : pairs)
    rounds.emplace_back(pair, scoring, optima.emplace_back(StrandPair{pair.subject}).alignments);
  for (auto open = addresses_of(rounds); !open.empty();) open = run_wave(open, &OptimumRound::next_job);
  return optima;
}

void finish_plainly(std::span<StrandPair> pairs, const ProteinScoring& scoring) {
  extend_plainly(pairs, scoring, Detail::kPath);
  std::vector<StrandPair> optima = find_optima(pairs, scoring);
  // An optimum of a softly masked query is extended again, through the masked letters.
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    for (FramedAlignment& optimum : std::exchange(optima[at].alignments, {})) {
      if (optimum.query->letters->masked == optimum.query->letters->scored) {
        add_better(pairs[at].alignments, std::move(optimum));
      } else {
        optima[at].alignments.push_back(std::move(optimum));
      }
    }
  }
  extend_plainly(optima, scoring, Detail::kPath);
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    for (FramedAlignment& optimum : optima[at].alignments)
      add_better(pairs[at].alignments, std::move(optimum));
  }
}

void finish_adjusted(std::span<StrandPair> pairs, const ProteinScoring& scoring) {
  std::vector<StrandPair> optima = find_optima(pairs, scoring);
  for (std::size_t at = 0; at < pairs.size(); ++at)
    std::ranges::move(optima[at].alignments, std::back_inserter(pairs[at].alignments));
  extend_adjusted(pairs, scoring);
}

}  // namespace

void extend_first(std::span<StrandPair> pairs, const ProteinScoring& scoring) {
  extend_plainly(pairs, scoring, Detail::kScore);
  for (StrandPair& pair : pairs) pair.alignments = without_shared_ends(std::move(pair.alignments));
}

void extend_finally(std::span<StrandPair> pairs, const ProteinScoring& scoring) {
  (scoring.adjuster ? finish_adjusted : finish_plainly)(pairs, scoring);
  for (StrandPair& pair : pairs) {
    std::erase_if(pair.alignments, [](const Alignment& alignment) { return alignment.path.empty(); });
    pair.alignments = without_redundant(std::move(pair.alignments));
    if (!scoring.adjuster) pair.alignments = without_contained_in_strand(std::move(pair.alignments));
  }
}

void for_each_group(std::size_t pairs, const std::function<void(std::size_t, std::size_t)>& align) {
  // Small groups keep their letters and matrices in the cache, and the threads evenly busy.
  constexpr std::size_t kLargest = 8;
  constexpr std::size_t kGroupsPerThread = 8;
  const std::size_t threads = tbb::this_task_arena::max_concurrency();
  const std::size_t size = std::clamp<std::size_t>(pairs / (kGroupsPerThread * threads), 1, kLargest);
  tbb::parallel_for(
      std::size_t{0}, pairs, size, [&](std::size_t first) { align(first, std::min(size, pairs - first)); },
      tbb::simple_partitioner());
}

}  // namespace shardblast
