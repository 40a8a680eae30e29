#include "nucleotide/aligner.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>

#include "nucleotide/rescoring.hpp"
#include "nucleotide/rounds.hpp"
#include "nucleotide/tidy_gaps.hpp"
#include "search/candidate.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

using kernels::Gaps;
using kernels::Step;
using kernels::Traced;

constexpr std::int32_t kDropped = -1;

std::uint64_t columns_of(const Traced& alignment) {
  std::uint64_t columns = 0;
  for (const kernels::Run& run : alignment.path) columns += run.length;
  return columns;
}

/// Each step leaves a pair's surviving segments where its seeds were. From the final extensions on,
/// `numbers_` runs beside them, and names their alignments.
class Aligner {
 public:
  Aligner(const DnaBatch& batch, kernels::DnaSearch& device, HeldRecords& subjects,
          std::span<SeededPair> pairs, std::span<Segment> seeds, std::uint64_t room = UINT64_MAX)
      : batch_(batch),
        rules_(batch.setup.rules()),
        device_(device),
        subjects_(subjects),
        pairs_(pairs),
        segments_(seeds),
        numbers_(seeds.size()),
        room_(room) {}

  std::vector<Hit> run() {
    if (rules_.gaps == Gaps::kNone) {
      take_seeds_as_they_are();
    } else {
      make_first_extensions();
      make_final_extensions();
    }
    finish_alignments();
    keep_the_best();
    return describe();
  }

  PartialHit run_one_pair() {
    for (const Segment& seed : segments_) cover(seed);
    require_room(0);
    PartialHit part{std::move(run().front())};
    for (const std::uint32_t number : numbers_of(pairs_.front())) part.segments.push_back(segment_of(number));
    for (const Traced& alignment : alignments_) cover(alignment.segment);
    part.reach = reach_;
    return part;
  }

 private:
  /// What is left to do for an alignment.
  struct Fate {
    bool survives = false;
    SharedEnd shared_end = SharedEnd::kStart;
    std::uint32_t winner = UINT32_MAX;  ///< among `segments_`, if it is cut short by one
  };

  void for_each_pair(const auto& visit) const {
    tbb::parallel_for(std::size_t{0}, pairs_.size(), [&](std::size_t at) { visit(pairs_[at]); });
  }
  [[nodiscard]] std::span<Segment> segments_of(const SeededPair& pair) const {
    return segments_.subspan(pair.first_seed, pair.seeds);
  }
  [[nodiscard]] std::span<std::uint32_t> numbers_of(const SeededPair& pair) {
    return std::span(numbers_).subspan(pair.first_seed, pair.seeds);
  }
  [[nodiscard]] const Segment& segment_of(std::uint32_t number) const { return alignments_[number].segment; }
  [[nodiscard]] const QueryScale& scale_of(const Segment& segment) const {
    return batch_.scales[segment.strand / 2];
  }

  void cover(const Segment& segment) {
    reach_ = {std::min(reach_.begin, segment.subject), std::max(reach_.end, segment.subject_end())};
  }

  void require_room(std::uint64_t alignments) const {
    constexpr std::uint64_t kPerSeed = 120;
    constexpr std::uint64_t kPerAlignment = 450;
    require_room_for_query(kPerSeed * segments_.size() + kPerAlignment * alignments, room_);
  }

  [[nodiscard]] bool is_similar_enough(const Traced& alignment) const {
    const double least = batch_.setup.settings().perc_identity;
    return least == 0 || 100.0 * alignment.identities >= least * static_cast<double>(columns_of(alignment));
  }

  /// Calls `extend(jobs)` on the device, wherever the subjects are.
  template <class Result>
  std::vector<Result> extend(std::span<const Segment> jobs,
                             std::vector<Result> (kernels::DnaSearch::*call)(std::span<const Segment>),
                             const auto& segment_in) {
    std::vector<Result> results;
    subjects_.for_each_held(jobs, HeldRecords::By::kAnchor,
                            [&](std::span<const Segment> held, std::span<const std::uint32_t> numbers) {
                              std::vector<Result> found = (device_.*call)(held);
                              if (numbers.empty()) return results.swap(found);
                              results.resize(jobs.size());
                              for (std::size_t at = 0; at < held.size(); ++at) {
                                segment_in(found[at]).subject += jobs[numbers[at]].subject - held[at].subject;
                                results[numbers[at]] = std::move(found[at]);
                              }
                            });
    return results;
  }

  void take_seeds_as_they_are() {
    for (const SeededPair& pair : pairs_) {
      for (std::uint32_t at = pair.first_seed; at < pair.first_seed + pair.seeds; ++at) {
        numbers_[at] = static_cast<std::uint32_t>(alignments_.size());
        alignments_.push_back({segments_[at], 0, {{Step::kPair, segments_[at].query_length}}});
      }
    }
    fates_.assign(alignments_.size(), {.survives = true});
  }

  void make_first_extensions() {
    for_each_pair([&](const SeededPair& pair) { std::ranges::sort(segments_of(pair), &Segment::precedes); });
    Rounds rounds(segments_, pairs_, rules_.separation);
    for (std::vector<Segment> jobs; !(jobs = rounds.next_jobs()).empty();) {
      std::vector<Segment> firsts = extend(jobs, &kernels::DnaSearch::extend_first, std::identity{});
      for (Segment& first : firsts) {
        cover(first);
        first.score = first.score < scale_of(first).thresholds.cutoff ? kDropped : first.score;
      }
      rounds.add_outcomes(firsts);
    }
    for_each_pair([&](SeededPair& pair) {
      std::uint32_t count = 0;
      rounds.for_each_kept(pair, [&](std::uint32_t /*number*/, const Segment& first) {
        segments_[pair.first_seed + count++] = first;
      });
      pair.seeds = count;
      if (count > 1) drop_shared_ends(pair);
      const auto own = segments_of(pair);
      pair.seeds -= std::ranges::count_if(
          own, [&](const Segment& first) { return first.score < scale_of(first).lowest_score; });
    });
  }

  /// And sorts the rest.
  void drop_shared_ends(SeededPair& pair) {
    const std::vector<Segment> all(segments_of(pair).begin(), segments_of(pair).end());
    std::iota(numbers_of(pair).begin(), numbers_of(pair).end(), 0);
    pair.seeds = settle_shared_ends(numbers_of(pair),
                                    [&](std::uint32_t number) -> const Segment& { return all[number]; });
    std::ranges::transform(numbers_of(pair), segments_of(pair).begin(),
                           [&](std::uint32_t number) { return all[number]; });
    std::ranges::sort(segments_of(pair), &Segment::precedes);
  }

  void make_final_extensions() {
    Rounds rounds(segments_, pairs_, rules_.separation);
    for (std::vector<Segment> jobs; !(jobs = rounds.next_jobs()).empty();) {
      require_room(alignments_.size() + jobs.size());
      std::vector<Traced> finals = extend(jobs, &kernels::DnaSearch::extend_final,
                                          [](Traced& final) -> Segment& { return final.segment; });
      for (std::size_t at = 0; at < jobs.size(); ++at) {
        jobs[at] = finals[at].segment;
        cover(jobs[at]);
        // Without rescoring, an alignment that -perc_identity drops contains nothing.
        if (finals[at].path.empty() ||
            (!rules_.is_rescored() && !batch_.unmasked && !is_similar_enough(finals[at])))
          jobs[at].score = kDropped;
      }
      rounds.add_outcomes(jobs);
      if (alignments_.empty()) {
        alignments_ = std::move(finals);
      } else {
        std::ranges::move(finals, std::back_inserter(alignments_));
      }
    }
    fates_.resize(alignments_.size());
    for_each_pair([&](SeededPair& pair) {
      std::uint32_t count = 0;
      rounds.for_each_kept(pair, [&](std::uint32_t number, const Segment& /*final*/) {
        numbers_[pair.first_seed + count++] = number;
      });
      pair.seeds = count;
      if (count > 1) plan_cuts(pair);
      for (const std::uint32_t number : numbers_of(pair)) fates_[number].survives = true;
    });
  }

  /// Of two alignments that share an end, the worse keeps what reaches beyond the better.
  void plan_cuts(SeededPair& pair) {
    std::vector<std::uint32_t> cut;
    std::uint32_t room = pair.first_seed;
    const std::uint32_t whole = settle_shared_ends(
        numbers_of(pair), [&](std::uint32_t number) -> const Segment& { return segment_of(number); },
        [&](std::uint32_t number, const Segment& winner, SharedEnd end) {
          if (segment_of(number).query_length <= winner.query_length) return;
          segments_[room] = winner;
          fates_[number] = {.shared_end = end, .winner = room++};
          cut.push_back(number);
        });
    std::ranges::copy(cut, numbers_of(pair).begin() + whole);
    pair.seeds = whole + static_cast<std::uint32_t>(cut.size());
  }

  /// Calls `visit(n, load)` for each numbered alignment, in parallel. `load(queries)` gives its letters.
  void with_letters(std::span<const std::uint32_t> numbers, const auto& visit) {
    std::vector<Segment> segments(numbers.size());
    std::ranges::transform(numbers, segments.begin(),
                           [&](std::uint32_t number) { return segment_of(number); });
    subjects_.for_each_held(
        segments, HeldRecords::By::kStart,
        [&](std::span<const Segment> held, std::span<const std::uint32_t> places) {
          const kernels::SubjectBases bases = device_.subject_bases(held);
          tbb::parallel_for(tbb::blocked_range<std::size_t>(0, held.size()), [&](const auto& range) {
            AlignedLetters letters;
            for (std::size_t at = range.begin(); at < range.end(); ++at) {
              const std::size_t n = places.empty() ? at : places[at];
              const Segment& segment = segments[n];
              const AlignedLetters::Source subject{
                  bases(at), segment.subject, subjects_.facts(segment.record).length - segment.subject_end()};
              visit(n, [&](const kernels::PackedQueries& queries) -> const AlignedLetters& {
                const kernels::QueryStrand& strand = queries.strands[segment.strand];
                letters.load(segment,
                             {{queries.view(), strand.begin + segment.query, segment.query_length},
                              segment.query,
                              strand.end - strand.begin - segment.query_end()},
                             subject);
                return letters;
              });
            }
          });
        });
  }

  [[nodiscard]] bool needs_letters(std::uint32_t number) const {
    const Traced& alignment = alignments_[number];
    if (!fates_[number].survives) return false;
    if (fates_[number].winner != UINT32_MAX || batch_.unmasked) return true;
    return rules_.is_rescored() &&
           (rules_.gaps != Gaps::kGreedy || alignment.identities != columns_of(alignment));
  }

  void finish_alignments() {
    std::vector<std::uint32_t> unfinished;
    for (std::uint32_t number = 0; number < alignments_.size(); ++number) {
      if (needs_letters(number)) unfinished.push_back(number);
    }
    if (unfinished.empty()) return;
    with_letters(unfinished, [&](std::size_t n, const auto& load) {
      Traced& alignment = alignments_[unfinished[n]];
      const Fate& fate = fates_[unfinished[n]];
      const Segment& segment = alignment.segment;
      const AlignedLetters& letters = load(batch_.packed);
      if (rules_.gaps == Gaps::kGreedy)
        tidy_gaps(alignment.path, letters.query(segment.query).first(segment.query_length),
                  letters.subject(segment.subject).first(segment.subject_length));
      if (fate.winner != UINT32_MAX) cut_off(alignment, segments_[fate.winner], fate.shared_end);
      if (rules_.is_rescored() || fate.winner != UINT32_MAX) {
        const kernels::Thresholds& thresholds = scale_of(segment).thresholds;
        const std::int32_t cutoff = rules_.gaps == Gaps::kNone ? thresholds.trigger : thresholds.cutoff;
        rescore(alignment, letters, rules_, cutoff);
        if (segment.score < cutoff) alignment.segment.score = kDropped;
      }
      alignment.identities = count_identities(alignment, batch_.unmasked ? load(*batch_.unmasked) : letters);
    });
  }

  void keep_the_best() {
    const auto keep_if = [&](SeededPair& pair, const auto& is_kept) {
      pair.seeds -= std::ranges::remove_if(numbers_of(pair), [&](std::uint32_t number) {
                      return !is_kept(alignments_[number]);
                    }).size();
    };
    std::vector<SeededPair> crowded;
    for_each_pair([&](SeededPair& pair) {
      keep_if(pair, [&](const Traced& alignment) {
        return alignment.segment.score >= scale_of(alignment.segment).lowest_score &&
               is_similar_enough(alignment);
      });
      if (pair.seeds < 2) return;
      if (rules_.gaps != Gaps::kNone)
        pair.seeds = settle_shared_ends(
            numbers_of(pair), [&](std::uint32_t number) -> const Segment& { return segment_of(number); });
      std::ranges::sort(numbers_of(pair), [&](std::uint32_t a, std::uint32_t b) {
        return segment_of(a).precedes(segment_of(b));
      });
      std::ranges::transform(numbers_of(pair), segments_of(pair).begin(),
                             [&](std::uint32_t number) { return segment_of(number); });
    });
    std::ranges::copy_if(pairs_, std::back_inserter(crowded),
                         [](const SeededPair& pair) { return pair.seeds > 1; });
    if (crowded.empty()) return;

    std::optional<Rounds> rounds;
    if (rules_.gaps != Gaps::kNone)
      rounds.emplace(segments_, crowded, rules_.separation).settle_as_they_are();
    for_each_pair([&](SeededPair& pair) {
      if (rounds && pair.seeds > 1) {
        std::uint32_t count = 0;
        rounds->for_each_kept(pair, [&](std::uint32_t place, const Segment& /*segment*/) {
          numbers_[pair.first_seed + count++] = numbers_[place];
        });
        pair.seeds = count;
      }
      pair.seeds = std::min(pair.seeds, batch_.setup.settings().max_hsps.value_or(UINT32_MAX));
    });
  }

  [[nodiscard]] Hsp describe(const Traced& alignment) const {
    const Segment& segment = alignment.segment;
    const QueryScale& scale = scale_of(segment);
    Hsp hsp{.score = segment.score,
            .bit_score = scale.bits(segment.score),
            .evalue = scale.evalue(segment.score),
            .query_start = segment.query + 1,
            .query_end = segment.query_end(),
            .subject_start = segment.subject + 1,
            .subject_end = segment.subject_end(),
            .length = columns_of(alignment),
            .identities = alignment.identities,
            .positives = alignment.identities};
    hsp.gaps = 2 * hsp.length - segment.query_length - segment.subject_length;
    hsp.gap_opens = std::ranges::count_if(alignment.path,
                                          [](const kernels::Run& run) { return run.step != Step::kPair; });
    if (segment.strand % 2 == 1) {
      // BLAST shows the query forward, and the subject's other strand.
      const kernels::QueryStrand& strand = batch_.packed.strands[segment.strand];
      hsp.query_start = strand.end - strand.begin - segment.query_end() + 1;
      hsp.query_end = strand.end - strand.begin - segment.query;
      std::swap(hsp.subject_start, hsp.subject_end);
      hsp.subject_frame = -1;
    }
    return hsp;
  }

  std::vector<Hit> describe() {
    std::vector<Hit> hits(pairs_.size());
    tbb::parallel_for(std::size_t{0}, pairs_.size(), [&](std::size_t at) {
      if (pairs_[at].seeds == 0) return;
      const RecordFacts record = subjects_.facts(pairs_[at].record);
      hits[at].ordinal = record.ordinal;
      hits[at].length = record.length;
      hits[at].hsps.reserve(pairs_[at].seeds);
      for (const std::uint32_t number : numbers_of(pairs_[at]))
        hits[at].hsps.push_back(describe(alignments_[number]));
    });
    if (!batch_.setup.settings().aligned_rows) return hits;

    std::vector<std::uint32_t> numbers;
    std::vector<Hsp*> hsps;
    for (std::size_t at = 0; at < pairs_.size(); ++at) {
      std::ranges::copy(numbers_of(pairs_[at]), std::back_inserter(numbers));
      for (Hsp& hsp : hits[at].hsps) hsps.push_back(&hsp);
    }
    with_letters(numbers, [&](std::size_t n, const auto& load) {
      Hsp& hsp = *hsps[n];
      write_rows(alignments_[numbers[n]], load(batch_.unmasked ? *batch_.unmasked : batch_.packed),
                 hsp.query_row, hsp.subject_row);
      if (hsp.subject_frame > 0) return;
      reverse_complement(hsp.query_row);
      reverse_complement(hsp.subject_row);
    });
    return hits;
  }

  const DnaBatch& batch_;
  const kernels::DnaRules& rules_;
  kernels::DnaSearch& device_;
  HeldRecords& subjects_;
  std::span<SeededPair> pairs_;
  std::span<Segment> segments_;
  std::vector<std::uint32_t> numbers_;
  std::vector<Traced> alignments_;
  std::vector<Fate> fates_;
  std::uint64_t room_;
  Interval reach_{SIZE_MAX, 0};
};

}  // namespace

std::vector<Hit> align_pairs(const DnaBatch& batch, kernels::DnaSearch& device, HeldRecords& subjects,
                             std::span<SeededPair> pairs, std::span<Segment> seeds) {
  return Aligner(batch, device, subjects, pairs, seeds).run();
}

PartialHit align_part(const DnaBatch& batch, kernels::DnaSearch& device, HeldRecords& subjects,
                      std::vector<Segment> seeds, std::uint64_t room) {
  SeededPair pair{.query = seeds.front().strand / 2,
                  .record = seeds.front().record,
                  .seeds = static_cast<std::uint32_t>(seeds.size())};
  return Aligner(batch, device, subjects, {&pair, 1}, seeds, room).run_one_pair();
}

}  // namespace shardblast
