#include "translated/aligner.hpp"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>

#include "align/describe.hpp"
#include "align/hsp_rules.hpp"
#include "scoring/least_evalue.hpp"
#include "translated/linking.hpp"

namespace shardblast {
namespace {

/// Leaves out a strand without candidates, unless chains at any distance need it.
std::vector<MeasuredFrame> measure_frames(const TranslatedScoring& scoring, const TranslatedQuery& query) {
  std::array<bool, 3> is_needed{};
  is_needed.fill(scoring.linking == Linking::kEven);
  for (const TranslatedCandidate& candidate : query.candidates) {
    for (const Region& region : candidate.regions) is_needed.at(strand_of(region.query.frame) + 1) = true;
  }
  std::vector<MeasuredFrame> measured;
  measured.reserve(query.frames.size() / 2);
  for (const QueryFrame& frame : query.frames) {
    if (!is_needed.at(strand_of(frame.frame) + 1)) continue;
    if (const auto numbers = scoring.measure(frame)) measured.push_back(*numbers);
  }
  return measured;
}

/// The length that tblastn's final E-values take for a subject. BLAST+ divides by 3 twice in one case, and
/// not at all in another; its E-values are what users compare.
std::uint64_t final_subject_residues(const TranslatedScoring& scoring, std::uint64_t bases, int frame) {
  const std::uint64_t length = scoring.protein.adjuster ? bases : frame_length(bases, frame);
  return scoring.linking == Linking::kNone ? length : length / 3;
}

/// The first and the last letter, from 1.
std::pair<std::uint64_t, std::uint64_t> ends_of(const FrameRange& range, std::uint64_t length) {
  const auto [begin, end] = letters_of(range, length);
  return range.frame < 0 ? std::pair(end, begin + 1) : std::pair(begin + 1, end);
}

/// By E-value, and then as rank_of() their alignments.
void sort_best_first(std::vector<Hsp>& hsps, std::uint64_t query_length, std::uint64_t subject_length) {
  if (hsps.size() < 2) return;
  const auto residue_at = [](std::uint64_t letter, int frame, std::uint64_t length) {
    return frame == 0 ? letter : ((frame < 0 ? length + 1 - letter : letter) - std::abs(frame)) / 3;
  };
  std::ranges::stable_sort(hsps, {}, [&](const Hsp& hsp) {
    const auto point = [&](std::uint64_t query, std::uint64_t subject) {
      return Point{residue_at(query, hsp.query_frame, query_length),
                   residue_at(subject, hsp.subject_frame, subject_length)};
    };
    const Alignment place{hsp.score, point(hsp.query_start, hsp.subject_start),
                          point(hsp.query_end, hsp.subject_end)};
    return std::tuple(std::max(kLeastEvalue, hsp.evalue), rank_of(place), -hsp.query_frame,
                      -hsp.subject_frame);
  });
}

struct MeasuredQuery {
  std::uint64_t length;
  std::vector<MeasuredFrame> frames;
  std::optional<BlockWords> words;  ///< while it has blocks left

  [[nodiscard]] bool is_at_last_words() const {
    return words.value().end_block() >= BlockWords::blocks_of(frames);
  }
};

/// One strand of a query with one of a candidate. They are aligned and linked apart from the others.
struct Strands {
  const MeasuredQuery* query;
  TranslatedCandidate* candidate;
  FrameSeeder seeder;
  std::vector<Hsp> hsps;
};

void add_strands(const TranslatedScoring& scoring, const MeasuredQuery& query, TranslatedCandidate& candidate,
                 std::vector<Strands>& all) {
  const auto strands_of = [](const Region& region) {
    return std::pair(strand_of(region.query.frame), strand_of(region.subject.frame));
  };
  std::ranges::sort(candidate.regions, {}, strands_of);
  for (std::span<const Region> rest = candidate.regions; !rest.empty();) {
    const std::span<const Region> regions =
        std::ranges::equal_range(rest, strands_of(rest.front()), {}, strands_of);
    std::vector<Interval> unmasked;
    if (!candidate.masks.empty())
      unmasked = unmasked_stretches(candidate.masks, candidate.length, strands_of(rest.front()).second);
    all.push_back({&query, &candidate, {scoring, query.frames, regions, std::move(unmasked)}});
    rest = rest.subspan(regions.size());
  }
}

/// Strands that go through the rounds together.
class Group {
 public:
  Group(const TranslatedScoring& scoring, ProteinJobs& jobs) : scoring_(scoring), jobs_(jobs) {}

  /// Seeds each with its query's words, and aligns it if those are the last.
  void advance(std::span<Strands> group) {
    std::vector<Strands*> seeded;
    seeded.reserve(group.size());
    for (Strands& strands : group) {
      const MeasuredQuery& query = *strands.query;
      if (!query.words || !(query.is_at_last_words() || strands.seeder.needs(*query.words))) continue;
      strands.seeder.ask(*query.words, open(*strands.candidate), jobs_);
      seeded.push_back(&strands);
    }
    jobs_.finish();
    pairs_.reserve(seeded.size());
    strands_.reserve(seeded.size());
    for (std::size_t at = 0; at < seeded.size(); ++at) {
      seeded[at]->seeder.take(subjects_[at], jobs_);
      if (!seeded[at]->query->is_at_last_words()) continue;
      pairs_.push_back({&subjects_[at], seeded[at]->seeder.release()});
      strands_.push_back(seeded[at]);
    }
    jobs_.clear();
    extend();
    for (std::size_t at = 0; at < pairs_.size(); ++at) {
      for (FramedAlignment& alignment : pairs_[at].alignments)
        report(alignment, *pairs_[at].subject, *strands_[at]);
    }
  }

 private:
  SubjectFrames& open(const TranslatedCandidate& candidate) {
    if (candidate.protein != nullptr) return subjects_.emplace_back(*candidate.protein);
    return subjects_.emplace_back(SubjectWindow(candidate.length, candidate.read_bases),
                                  scoring_.subject_code);
  }

  void keep_significant(std::size_t pair, std::uint64_t subject_residues, double evalue) {
    link_alignments(pairs_[pair].alignments, scoring_, strands_[pair]->query->frames, subject_residues);
    std::erase_if(pairs_[pair].alignments,
                  [&](const FramedAlignment& alignment) { return alignment.evalue > evalue; });
  }

  void extend() {
    const ProteinScoring& protein = scoring_.protein;
    const auto residues_of = [&](const StrandPair& pair) {
      return pair.subject->length() / (scoring_.translates_subject ? 3 : 1);
    };
    if (scoring_.has_gaps) extend_first(pairs_, protein, jobs_);
    for (std::size_t at = 0; at < pairs_.size(); ++at)
      keep_significant(at, residues_of(pairs_[at]), protein.first_pass_evalue);
    if (scoring_.has_gaps) extend_finally(pairs_, protein, jobs_);
    for (std::size_t at = 0; at < pairs_.size(); ++at) {
      const StrandPair& pair = pairs_[at];
      std::uint64_t residues = residues_of(pair);
      if (scoring_.translates_subject && scoring_.has_gaps && !pair.alignments.empty()) {
        // BLAST+ is left with the frame that it aligned last.
        const auto last =
            std::ranges::max_element(pair.alignments, {}, [](const Alignment& a) { return rank_of(a); });
        residues = final_subject_residues(scoring_, pair.subject->length(), last->subject_frame);
      }
      keep_significant(at, residues, protein.evalue);
    }
  }

  void report(FramedAlignment& alignment, SubjectFrames& subject, Strands& strands) const {
    const QueryFrame& query = *alignment.query->letters;
    const FrameRange on_subject{alignment.subject_frame, alignment.begin.subject, alignment.end.subject};
    const std::vector<Letter> translation =
        on_subject.frame == 0 ? std::vector<Letter>() : subject.shown(on_subject);
    const Letters letters = on_subject.frame == 0
                                ? subject.scored(0).letters(on_subject.begin, on_subject.end)
                                : Letters(translation);
    Hsp hsp = describe({.begin = {alignment.begin.query, 0}, .path = std::move(alignment.path)},
                       {query.real, letters, &scoring_.protein.matrix.scores, {}},
                       scoring_.protein.aligned_rows ? kProteinSymbols : "");
    std::tie(hsp.query_start, hsp.query_end) =
        ends_of({query.frame, alignment.begin.query, alignment.end.query}, strands.query->length);
    std::tie(hsp.subject_start, hsp.subject_end) = ends_of(on_subject, subject.length());
    std::tie(hsp.query_frame, hsp.subject_frame) = alignment.frames();
    alignment.copy_scores(hsp);
    strands.hsps.push_back(std::move(hsp));
  }

  const TranslatedScoring& scoring_;
  ProteinJobs& jobs_;
  std::deque<SubjectFrames> subjects_;
  std::vector<StrandPair> pairs_;
  std::vector<Strands*> strands_;  ///< of each pair
};

}  // namespace

void align_translated(std::span<TranslatedQuery> queries, const TranslatedScoring& scoring,
                      kernels::Backend& backend) {
  constexpr double kShareWithWindows = 1e-3;  // each holds tens of kilobytes
  std::deque<MeasuredQuery> measured;
  std::vector<Strands> all;
  all.reserve(std::transform_reduce(queries.begin(), queries.end(), std::size_t{0}, std::plus{},
                                    [](const TranslatedQuery& query) { return query.candidates.size(); }));
  std::uint64_t blocks = 0;
  for (TranslatedQuery& query : queries) {
    std::vector<MeasuredFrame> frames = measure_frames(scoring, query);
    if (frames.empty()) continue;
    blocks = std::max(blocks, BlockWords::blocks_of(frames));
    measured.push_back({query.length, std::move(frames)});
    for (TranslatedCandidate& candidate : query.candidates)
      add_strands(scoring, measured.back(), candidate, all);
  }
  // All the candidates go along a contig together, so that its words are listed once.
  for (std::uint64_t block = 0; block < blocks; block += BlockWords::kBlocks) {
    for (MeasuredQuery& query : measured) {
      query.words.reset();
      if (block < BlockWords::blocks_of(query.frames)) query.words.emplace(scoring, query.frames, block);
    }
    for_each_group(
        all.size(), backend, [&](std::size_t) { return scoring.translates_subject ? kShareWithWindows : 0; },
        [&](std::size_t first, std::size_t count, ProteinJobs& jobs) {
          Group(scoring, jobs).advance(std::span(all).subspan(first, count));
        });
  }
  for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
    for (end = first + 1; end < all.size() && all[end].candidate == all[first].candidate; ++end)
      std::ranges::move(all[end].hsps, std::back_inserter(all[first].hsps));
    TranslatedCandidate& candidate = *all[first].candidate;
    candidate.hsps = std::move(all[first].hsps);
    sort_best_first(candidate.hsps, all[first].query->length, candidate.length);
    for (Hsp& hsp : candidate.hsps) {
      if (hsp.query_frame == 0 && hsp.subject_frame == 0)
        hsp.query_frame = hsp.subject_frame = 1;  // blastp's
    }
  }
}

}  // namespace shardblast
