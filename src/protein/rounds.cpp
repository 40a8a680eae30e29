#include "protein/rounds.hpp"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "align/gapped.hpp"
#include "align/hsp_rules.hpp"
#include "kernels/smith_waterman/contract.hpp"
#include "protein/adjusted_round.hpp"
#include "protein/outers.hpp"
#include "protein/sections.hpp"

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
    if (!sections_.empty())
      pair.alignments.reserve(std::min(sections_.front().alignments.size(), kUsualResults));
    open_section();
  }

  bool ask(ProteinJobs& jobs, std::size_t most) {
    if (!find_next()) return false;
    FramedAlignments& starts = sections_[section_].alignments;
    due_result_ = jobs.add(job_for(starts[next_]));
    guesses_.clear();
    // What is read of a translated subject depends on the last result.
    for (std::size_t at = next_ + 1;
         at < starts.size() && guesses_.size() + 1 < most && starts[at].subject_frame == 0; ++at) {
      if (!outers_.contain(at, starts[at])) guesses_.push_back({at, jobs.add(job_for(starts[at]))});
    }
    return true;
  }

  void take(ProteinJobs& jobs) {
    const std::size_t section = section_;
    accept(join(jobs.sides(due_result_), scoring_.statistics.gaps()));
    for (const auto [start, result] : guesses_) {
      if (!find_next() || section_ != section || next_ < start) return;
      if (next_ == start) accept(join(jobs.sides(result), scoring_.statistics.gaps()));
    }
  }

 private:
  static constexpr std::uint64_t kClearance = 256;
  static constexpr std::size_t kUsualResults = 8;

  kernels::AnchorJob job_for(FramedAlignment& start) {
    const Profile query = start.query->scored();
    SubjectWindow& subject = frame_of(start);
    if (detail_ == Detail::kScore)
      start.seed =
          choose_anchor(query, start.begin, subject.letters(start.begin.subject, start.end.subject)).anchor;
    const std::uint64_t reach = start.subject_frame == 0
                                    ? subject.length()
                                    : (std::min<std::uint64_t>(query.size(), 4096) + 2 * kClearance)
                                          << 2 * tries_;
    const Point anchor = start.seed;
    read_ = {anchor.subject - std::min(anchor.subject, reach),
             std::min(subject.length(), anchor.subject + reach)};
    return anchored(
        {.query = query,
         .subject = subject.letters(read_.begin, read_.end),
         .gaps = scoring_.statistics.gaps(),
         .x_drop = scoring_.x_drop(detail_ == Detail::kScore ? scoring_.drops.first : scoring_.drops.final),
         .wants_path = detail_ == Detail::kPath},
        {anchor.query, anchor.subject - read_.begin});
  }

  /// More of the subject is read until the alignment ends well within what was read.
  void accept(Alignment local) {
    const FramedAlignment& start = sections_[section_].alignments[next_];
    Alignment found = moved(std::move(local), {0, read_.begin});
    if ((read_.begin > 0 && found.begin.subject < read_.begin + kClearance) ||
        (read_.end < frame_of(start).length() && found.end.subject + kClearance > read_.end)) {
      ++tries_;
      return;
    }
    if (next_ + 1 < sections_[section_].alignments.size()) outers_.add(found);
    pair_.alignments.push_back({std::move(found), start.query, start.subject_frame});
    tries_ = 0;
    is_due_ = false;
    ++next_;
  }

  SubjectWindow& frame_of(const FramedAlignment& start) const {
    return pair_.subject->scored(start.subject_frame);
  }

  void open_section() {
    next_ = 0;
    if (section_ == sections_.size()) return;
    const Section& section = sections_[section_];
    outers_.reset(section.alignments.size(),
                  section.alignments.front().subject_frame == 0 ? 0 : section.begin);
  }

  /// Moves on to the start that is due, if there is one.
  bool find_next() {
    for (; !is_due_ && section_ < sections_.size(); ++section_, open_section()) {
      const FramedAlignments& starts = sections_[section_].alignments;
      while (next_ < starts.size() && outers_.contain(next_, starts[next_])) ++next_;
      is_due_ = next_ < starts.size();
      if (is_due_) break;
    }
    return is_due_;
  }

  StrandPair& pair_;
  const ProteinScoring& scoring_;
  Detail detail_;
  std::vector<Section> sections_;
  std::size_t section_ = 0;
  std::size_t next_ = 0;  ///< in that section
  Outers outers_;
  bool is_due_ = false;
  int tries_ = 0;  ///< of that start, which were cut short
  Interval read_;
  std::uint32_t due_result_ = 0;
  std::vector<Asked> guesses_;  ///< at the starts that will be due after it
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

  bool ask(ProteinJobs& jobs, std::size_t /*most*/) {
    if (sections_.empty()) return false;
    const SectionLetters letters = last_letters();
    result_ = jobs.add(kernels::OptimumJob{letters.query, letters.subject, scoring_.statistics.gaps(),
                                           scoring_.x_drop(scoring_.drops.final),
                                           pair_.best_score > 0 ? pair_.best_score : kernels::kNoKnownScore});
    return true;
  }

  void take(ProteinJobs& jobs) {
    if (Alignment local = join(jobs.sides(result_), scoring_.statistics.gaps()); local.score > 0) {
      const FramedAlignment& leader = sections_.back().alignments.front();
      const SectionLetters letters = last_letters();
      local.seed = choose_anchor(local, letters.query, letters.subject);
      optima_.push_back({moved(std::move(local), letters.origin), leader.query, leader.subject_frame});
      optima_.back().is_optimum = true;
    }
    sections_.pop_back();
  }

 private:
  [[nodiscard]] SectionLetters last_letters() const {
    return {sections_.back(), sections_.back().alignments.front().query->masked(), *pair_.subject};
  }

  StrandPair& pair_;
  const ProteinScoring& scoring_;
  FramedAlignments& optima_;
  std::vector<Section> sections_;
  std::uint32_t result_ = 0;
};

template <class Round>
void extend(std::span<StrandPair> pairs, const ProteinScoring& scoring, ProteinJobs& jobs, auto... more) {
  std::vector<Round> rounds;
  rounds.reserve(pairs.size());
  for (StrandPair& pair : pairs) {
    if (!pair.alignments.empty()) rounds.emplace_back(pair, scoring, more...);
  }
  run_in_waves(std::span(rounds), jobs);
}

/// For each pair, one of the same sequences that holds its missed optima; or nothing, if no pair seeks any.
std::vector<StrandPair> find_optima(std::span<StrandPair> pairs, const ProteinScoring& scoring,
                                    ProteinJobs& jobs) {
  std::vector<StrandPair> optima;
  const auto has_best_score = [](const StrandPair& pair) { return pair.best_score > 0; };
  if (!scoring.seeks_every_optimum && std::ranges::none_of(pairs, has_best_score)) return optima;
  std::vector<OptimumRound> rounds;
  optima.reserve(pairs.size());
  rounds.reserve(pairs.size());
  for (StrandPair& pair : pairs)
    rounds.emplace_back(pair, scoring, optima.emplace_back(StrandPair{pair.subject}).alignments);
  run_in_waves(std::span(rounds), jobs);
  return optima;
}

void finish_plainly(std::span<StrandPair> pairs, const ProteinScoring& scoring, ProteinJobs& jobs) {
  extend<PlainRound>(pairs, scoring, jobs, Detail::kPath);
  std::vector<StrandPair> optima = find_optima(pairs, scoring, jobs);
  // An optimum of a softly masked query is extended again, through the masked letters.
  for (std::size_t at = 0; at < optima.size(); ++at) {
    for (FramedAlignment& optimum : std::exchange(optima[at].alignments, {})) {
      if (optimum.query->letters->masked == optimum.query->letters->scored) {
        add_better(pairs[at].alignments, std::move(optimum));
      } else {
        optima[at].alignments.push_back(std::move(optimum));
      }
    }
  }
  extend<PlainRound>(optima, scoring, jobs, Detail::kPath);
  for (std::size_t at = 0; at < optima.size(); ++at) {
    for (FramedAlignment& optimum : optima[at].alignments)
      add_better(pairs[at].alignments, std::move(optimum));
  }
}

void finish_adjusted(std::span<StrandPair> pairs, const ProteinScoring& scoring, ProteinJobs& jobs) {
  std::vector<StrandPair> optima = find_optima(pairs, scoring, jobs);
  for (std::size_t at = 0; at < optima.size(); ++at)
    std::ranges::move(optima[at].alignments, std::back_inserter(pairs[at].alignments));
  extend<AdjustedRound>(pairs, scoring, jobs);
}

}  // namespace

void extend_first(std::span<StrandPair> pairs, const ProteinScoring& scoring, ProteinJobs& jobs) {
  extend<PlainRound>(pairs, scoring, jobs, Detail::kScore);
  for (StrandPair& pair : pairs) pair.alignments = without_shared_ends(std::move(pair.alignments));
}

void extend_finally(std::span<StrandPair> pairs, const ProteinScoring& scoring, ProteinJobs& jobs) {
  (scoring.adjuster ? finish_adjusted : finish_plainly)(pairs, scoring, jobs);
  for (StrandPair& pair : pairs) {
    std::erase_if(pair.alignments, [](const Alignment& alignment) { return alignment.path.empty(); });
    pair.alignments = without_redundant(std::move(pair.alignments));
    if (!scoring.adjuster) pair.alignments = without_contained_in_strand(std::move(pair.alignments));
  }
}

}  // namespace shardblast
