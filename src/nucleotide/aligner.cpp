#include "nucleotide/aligner.hpp"

#include <algorithm>

#include "align/describe.hpp"
#include "align/hsp_rules.hpp"
#include "nucleotide/alignment_set.hpp"
#include "nucleotide/shared_ends.hpp"
#include "nucleotide/tidy_gaps.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

class StrandAligner {
 public:
  StrandAligner(const NucleotideScoring& scoring, const LongPairing& pairing, const NucleotideQuery& query)
      : scoring_(scoring), pairing_(pairing), cutoff_(query.cutoff), gapless_drop_(query.gapless_drop) {}

  [[nodiscard]] std::vector<Alignment> align(const std::vector<Point>& seeds) const {
    std::vector<Alignment> alignments = extend_without_gaps(seeds);
    if (!scoring_.gapped) {
      for (Alignment& alignment : alignments) {
        alignment.path = {
            {kernels::Step::kPair, static_cast<std::uint32_t>(alignment.end.query - alignment.begin.query)}};
      }
      return alignments;
    }
    alignments = extend_with_gaps(alignments);
    if (alignments.size() < 2) return alignments;
    trim_shared_ends(alignments, pairing_);
    sort_alignments(alignments);
    AlignmentSet kept(scoring_.separation);
    for (Alignment& alignment : alignments) {
      if (!kept.contains(alignment)) kept.add(std::move(alignment));
    }
    return kept.release();
  }

 private:
  /// The scan knows neither where records end nor more than a word's first 32 bases.
  [[nodiscard]] bool has_word(Point seed) const {
    const std::uint64_t length = scoring_.word_length;
    if (seed.query + length > pairing_.query.size() || seed.subject + length > pairing_.subject->length())
      return false;
    const auto may_match = [](Letter a, Letter b) { return (kBasesOfCode[a] & kBasesOfCode[b]) != 0; };
    return !scoring_.word_is_exact ||
           std::ranges::equal(pairing_.query.subspan(seed.query, length),
                              pairing_.subject->letters(seed.subject, seed.subject + length), may_match);
  }

  [[nodiscard]] std::vector<Alignment> extend_without_gaps(const std::vector<Point>& seeds) const {
    const std::int32_t lowest = scoring_.gapped ? std::min(scoring_.trigger, cutoff_) : cutoff_;
    std::vector<Alignment> found;
    for (const Point seed : seeds) {
      const bool is_covered = !found.empty() && found.back().end.diagonal() == seed.diagonal() &&
                              seed.query < found.back().end.query;
      if (is_covered || !has_word(seed)) continue;
      Alignment gapless = extend_gapless(pairing_, seed, gapless_drop_);
      if (gapless.score >= lowest) found.push_back(std::move(gapless));
    }
    sort_alignments(found);
    return found;
  }

  [[nodiscard]] std::vector<Alignment> extend_with_gaps(const std::vector<Alignment>& starts) const {
    AlignmentSet found(scoring_.separation);
    // A seed beside a very long alignment, as in a short repeat, would otherwise trace all of it again.
    const IsKnown runs_into_another = [&](const Alignment& so_far, bool left_open, bool right_open) {
      const auto joins = [&](Point pair) {
        const Alignment* other = found.through(pair);
        return other != nullptr && contains(*other, so_far);
      };
      return (!left_open || joins(so_far.begin)) &&
             (!right_open || joins({so_far.end.query - 1, so_far.end.subject - 1}));
    };
    for (const Alignment& start : starts) {
      if (found.through(start.seed) != nullptr || found.contains(start)) continue;
      if (start.score < cutoff_) {
        const auto first =
            extend_in_stages(pairing_, start.seed, scoring_.first_drop, Detail::kScore, runs_into_another);
        if (!first || first->score < cutoff_ || found.contains(*first)) continue;
      }
      if (auto full =
              extend_in_stages(pairing_, start.seed, scoring_.final_drop, Detail::kPath, runs_into_another)) {
        if (pairing_.breaks_ties_greedily) tidy_gaps(*full, pairing_);
        found.add(std::move(*full));
      }
    }
    return found.release();
  }

  const NucleotideScoring& scoring_;
  LongPairing pairing_;
  std::int32_t cutoff_;
  std::int32_t gapless_drop_;
};

Hsp describe_on_strand(Alignment alignment, Letters query, bool is_minus, SubjectWindow& subject,
                       const NucleotideScoring& scoring) {
  const std::uint64_t origin = alignment.begin.subject;
  const Letters letters = subject.letters(origin, alignment.end.subject);
  alignment.begin.subject -= origin;
  alignment.end.subject -= origin;
  Hsp hsp = describe(alignment, {query, letters, &scoring.matrix, scoring.gaps},
                     scoring.aligned_rows ? kBaseSymbols : "");
  hsp.subject_start += origin;
  hsp.subject_end += origin;
  if (is_minus) {
    // BLAST shows the query forward, and the subject's other strand.
    hsp.query_start = query.size() - alignment.end.query + 1;
    hsp.query_end = query.size() - alignment.begin.query;
    std::swap(hsp.subject_start, hsp.subject_end);
    reverse_complement(hsp.query_row);
    reverse_complement(hsp.subject_row);
  }
  hsp.subject_frame = is_minus ? -1 : 1;
  return hsp;
}

}  // namespace

std::vector<Hsp> align_nucleotides(const NucleotideScoring& scoring, const NucleotideQuery& query,
                                   SubjectWindow& subject, const std::array<std::vector<Point>, 2>& seeds) {
  std::vector<Alignment> alignments;
  for (std::uint8_t strand = 0; strand < 2; ++strand) {
    const QueryStrand& letters = query.strands[strand];
    const LongPairing pairing{letters.hard_masked.empty() ? letters.real : letters.hard_masked, &subject,
                              &scoring.matrix, scoring.gaps, scoring.breaks_ties_greedily};
    for (Alignment& alignment : StrandAligner(scoring, pairing, query).align(seeds[strand])) {
      if (alignment.score < query.cutoff) continue;
      alignment.score /= scoring.scale;
      alignment.frame = strand;
      alignments.push_back(std::move(alignment));
    }
  }
  sort_alignments(alignments);

  std::vector<Hsp> hsps;
  hsps.reserve(alignments.size());
  for (Alignment& alignment : alignments) {
    const std::int64_t score = alignment.score;
    const std::uint8_t strand = alignment.frame;
    Hsp& hsp = hsps.emplace_back(
        describe_on_strand(std::move(alignment), query.strands[strand].real, strand == 1, subject, scoring));
    hsp.score = score;
    hsp.bit_score = scoring.statistics.gapped().bits(static_cast<double>(score));
    hsp.evalue = scoring.statistics.evalue(score, query.cells);
  }
  return hsps;
}

}  // namespace shardblast
