#include "translated/linking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "align/hsp_rules.hpp"
#include "scoring/sum_statistics.hpp"
#include "translated/best_chains.hpp"

namespace shardblast {
namespace {

/// The most residues that neighbours share.
constexpr std::uint64_t kOverlap = 9;
constexpr std::uint64_t kCloseStarts = kLinkGap + kOverlap + 1;

double nats(const FramedAlignment& alignment) {
  return alignment.query->scale.lambda * alignment.plain_score() - std::log(alignment.query->scale.k);
}

double shortened(std::uint64_t length, std::uint64_t edge) {
  return static_cast<double>(length > edge ? length - edge : 1);
}

ChainSpace chain_space(const MeasuredFrame& frame, double subject_starts, double decay) {
  return {shortened(frame.letters->real.size(), frame.space.edge) * subject_starts, frame.space.cells, decay};
}

class UnevenLinker {
 public:
  UnevenLinker(std::span<FramedAlignment> alignments, const TranslatedScoring& scoring,
               std::uint64_t subject_residues)
      : alignments_(alignments), scoring_(scoring), subject_residues_(subject_residues) {
    std::ranges::stable_sort(alignments, {}, [](const FramedAlignment& a) { return a.along(a.begin); });
    for (const FramedAlignment& alignment : alignments) {
      chain_of_.push_back(chains_.size());
      chains_.push_back({{chains_.size()}, nats(alignment), alignment.evalue});
      longest_ = std::max(longest_, alignment.along(alignment.end) - alignment.along(alignment.begin));
    }
  }

  void link() {
    std::vector<std::size_t> order = chain_of_;
    std::ranges::stable_sort(
        order, {}, [&](std::size_t at) { return std::pair(-chains_[at].nats, rank_of(alignments_[at])); });
    for (const std::size_t at : order) {
      if (chains_[at].members.size() != 1) continue;
      while (grow(at)) {
      }
    }
    for (std::size_t at = 0; at < alignments_.size(); ++at) {
      alignments_[at].evalue = chains_[chain_of_[at]].evalue;
      alignments_[at].linked = static_cast<std::uint32_t>(chains_[chain_of_[at]].members.size());
    }
  }

 private:
  struct Chain {
    std::vector<std::size_t> members;  ///< in order
    double nats;
    double evalue;
  };

  [[nodiscard]] bool may_precede(const FramedAlignment& left, const FramedAlignment& right) const {
    const auto fits = [&](std::uint64_t Point::* side, bool is_translated) {
      return left.begin.*side < right.begin.*side && left.end.*side < right.end.*side &&
             left.end.*side <= right.begin.*side + kOverlap &&
             right.begin.*side <= left.end.*side + (is_translated ? scoring_.longest_intron : kLinkGap);
    };
    return fits(&Point::query, !scoring_.translates_subject) &&
           fits(&Point::subject, scoring_.translates_subject);
  }

  [[nodiscard]] std::optional<Chain> join(const Chain& chain, const Chain& other) const {
    Chain both{{}, chain.nats + other.nats, 0};
    std::ranges::merge(chain.members, other.members, std::back_inserter(both.members));
    const auto is_break = [&](std::size_t a, std::size_t b) {
      return !may_precede(alignments_[a], alignments_[b]);
    };
    if (std::ranges::adjacent_find(both.members, is_break) != both.members.end()) return std::nullopt;
    const MeasuredFrame& frame = *alignments_[chain.members.front()].query;
    both.evalue =
        chain_space(frame, shortened(subject_residues_, frame.space.edge), scoring_.decay())
            .close_evalue({static_cast<std::uint32_t>(both.members.size()), both.nats},
                          static_cast<double>(kCloseStarts * (scoring_.longest_intron + kOverlap + 1)));
    return both;
  }

  /// Adds the HSP or chain that gives the lowest E-value, if any helps.
  bool grow(std::size_t number) {
    const Chain& chain = chains_[number];
    const auto start = [](const FramedAlignment& a) { return a.along(a.begin); };
    const FramedAlignment& last = alignments_[chain.members.back()];
    const std::uint64_t from = start(alignments_[chain.members.front()]);
    const auto first_near = std::ranges::lower_bound(
        alignments_, from - std::min(from, longest_ + scoring_.longest_intron), {}, start);
    const auto past_near =
        std::ranges::upper_bound(alignments_, last.along(last.end) + scoring_.longest_intron, {}, start);
    std::optional<Chain> best;
    for (auto near = first_near; near != past_near; ++near) {
      const std::size_t other = chain_of_[near - alignments_.begin()];
      if (other == number) continue;
      std::optional<Chain> both = join(chain, chains_[other]);
      if (both && both->evalue < std::min(best ? best->evalue : chain.evalue, chains_[other].evalue))
        best = std::move(both);
    }
    if (!best) return false;
    for (const std::size_t member : best->members)
      chains_[std::exchange(chain_of_[member], number)].members.clear();
    chains_[number] = std::move(*best);
    return true;
  }

  std::span<FramedAlignment> alignments_;
  const TranslatedScoring& scoring_;
  std::uint64_t subject_residues_;
  std::vector<Chain> chains_;
  std::vector<std::size_t> chain_of_;
  std::uint64_t longest_ = 0;
};

/// The score that an HSP must pass to add to a chain.
struct Tolls {
  std::optional<std::int64_t> close;  ///< none where the sequences are so short that all HSPs are close
  std::int64_t distant = 0;
};

/// BLAST+ takes the mean length and the lowest lambda of a whole batch of queries; here they are the query's.
Tolls find_tolls(const TranslatedScoring& scoring, std::span<const MeasuredFrame> frames,
                 std::uint64_t subject_residues) {
  const ScoreScale& scale = std::ranges::min_element(frames, {}, [](const MeasuredFrame& frame) {
                              return frame.scale.lambda;
                            })->scale;
  const auto m = static_cast<double>(frames.front().letters->real.size());
  const auto n = static_cast<double>(subject_residues);
  const double edge = std::round(std::log(scale.k * m * n) / scale.entropy);
  const double subject = std::max(1.0, n - edge);
  const double cells = std::max(1.0, m - edge) * subject;
  const double database =
      scoring.space.letters > subject ? scoring.space.letters : subject + std::max(edge, 1.0);
  const auto toll = [&](double starts) {
    const double expected = std::log(database / subject) * scale.k / scoring.decay() * starts;
    return static_cast<std::int64_t>(std::floor(std::log(expected) / scale.lambda)) + 1;
  };
  constexpr double kCloseCells = kCloseStarts * kCloseStarts;
  if (cells <= 8 * kCloseCells) return {std::nullopt, toll(cells / 4)};
  const std::int64_t trigger = std::ranges::min_element(frames, {}, &MeasuredFrame::trigger)->trigger;
  return {std::max(trigger, toll(2 * kCloseCells)), toll(cells / 2)};
}

/// Without the ends that neighbours may share.
ChainLink trimmed(const FramedAlignment& a) {
  const std::uint64_t trim = std::min((a.end.query - a.begin.query) / 4, (kOverlap + 1) / 2);
  return {
      a.score, {a.begin.query + trim, a.begin.subject + trim}, {a.end.query - trim, a.end.subject - trim}};
}

void link_evenly(std::span<FramedAlignment> alignments, const TranslatedScoring& scoring, const Tolls& tolls,
                 std::uint64_t subject_residues) {
  std::ranges::stable_sort(alignments, {}, [](const FramedAlignment& a) {
    return std::tuple(a.begin.query, a.end.query, a.begin.subject, a.end.subject);
  });
  std::vector<ChainLink> links;
  std::ranges::transform(alignments, std::back_inserter(links), trimmed);
  BestChains distant(links, tolls.distant, std::nullopt);
  std::optional<BestChains> close;
  if (tolls.close) close.emplace(links, *tolls.close, kCloseStarts);

  const MeasuredFrame& frame = *alignments.back().query;
  const ChainSpace space =
      chain_space(frame, shortened(subject_residues, frame.space.edge / (scoring.translates_subject ? 3 : 1)),
                  scoring.decay());
  struct Candidate {
    std::vector<std::size_t> members;
    double evalue = 0;
  };
  const auto update = [&](Candidate& candidate, std::vector<std::size_t> members, bool is_close) {
    if (members == candidate.members) return;
    ChainScore chain{static_cast<std::uint32_t>(members.size())};
    for (const std::size_t member : members) chain.nats += nats(alignments[member]);
    const double evalue =
        is_close ? space.close_evalue(chain, kCloseStarts * kCloseStarts) : space.distant_evalue(chain);
    // Where both kinds of chain are tried, each has half the weight.
    candidate = {std::move(members), close && chain.count > 1 ? 2 * evalue : evalue};
  };
  Candidate best_close;
  Candidate best_distant;
  for (std::size_t left = alignments.size(); left > 0;) {
    update(best_distant, distant.best(), false);
    if (close) update(best_close, close->best(), true);
    const Candidate& taken = close && best_close.evalue <= best_distant.evalue ? best_close : best_distant;
    for (const std::size_t member : taken.members) {
      alignments[member].evalue = taken.evalue;
      alignments[member].linked = static_cast<std::uint32_t>(taken.members.size());
      distant.remove(member);
      if (close) close->remove(member);
    }
    left -= taken.members.size();
  }
}

}  // namespace

void link_alignments(std::span<FramedAlignment> alignments, const TranslatedScoring& scoring,
                     std::span<const MeasuredFrame> frames, std::uint64_t subject_residues) {
  for (FramedAlignment& alignment : alignments) {
    alignment.evalue = scoring.lone_evalue(alignment.plain_score(), *alignment.query, subject_residues);
    alignment.linked = 1;
  }
  if (alignments.size() < 2) return;
  if (scoring.linking == Linking::kUneven) UnevenLinker(alignments, scoring, subject_residues).link();
  if (scoring.linking == Linking::kEven)
    link_evenly(alignments, scoring, find_tolls(scoring, frames, subject_residues), subject_residues);
}

}  // namespace shardblast
