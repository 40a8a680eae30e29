#include "protein/aligner.hpp"

#include <algorithm>
#include <cmath>

#include "align/describe.hpp"
#include "align/gapped.hpp"
#include "align/hsp_rules.hpp"
#include "protein/near_identity.hpp"
#include "sequence/alphabet.hpp"
#include "sequence/seg.hpp"

namespace shardblast {
namespace {

/// Adds an alignment that BLAST+'s seeds did not lead to. It displaces the worse ones that run along it.
void add_better(std::vector<Alignment>& alignments, Alignment better) {
  const auto at_least_as_good = [&](const Alignment& other) {
    return other.score >= better.score && share_a_pair(other, better);
  };
  if (std::ranges::any_of(alignments, at_least_as_good)) return;
  std::erase_if(alignments, [&](const Alignment& other) { return share_a_pair(other, better); });
  alignments.push_back(std::move(better));
}

bool reaches(std::span<const Alignment> alignments, std::int64_t score) {
  return std::ranges::any_of(alignments,
                             [&](const Alignment& alignment) { return alignment.score >= score; });
}

}  // namespace

Alignment extend_adjusted(Letters query, Letters subject, Point seed, const ScoreMatrix& matrix,
                          const ProteinScoring& scoring) {
  const GapCosts gaps = scoring.statistics.gaps();
  const auto x_drop = static_cast<int>(kFineScale * scoring.statistics.gapped().drop(kFinalDropBits));
  return extend_seed({query, subject, &matrix, {kFineScale * gaps.open, kFineScale * gaps.extend}}, seed,
                     x_drop, Detail::kPath);
}

ProteinAligner::ProteinAligner(const ProteinScoring& scoring, const QueryViews& query)
    : scoring_(scoring),
      query_(query),
      composition_(query.scored),
      seeder_(query.seeded, scoring.matrix.scores, scoring.seeds),
      trigger_(std::min(static_cast<int>(scoring.statistics.ungapped().score(kTriggerBits)),
                        scoring.statistics.lowest_score(scoring.first_pass_evalue, query.real.size()))),
      first_x_drop_(static_cast<int>(scoring.statistics.gapped().drop(kFirstDropBits))),
      final_x_drop_(static_cast<int>(scoring.statistics.gapped().drop(kFinalDropBits))) {}

Pairing ProteinAligner::plain(Letters query, Letters subject) const {
  return {query, subject, &scoring_.matrix.scores, scoring_.statistics.gaps()};
}

/// BLAST+'s preliminary HSPs: scores and ends only, from the plain matrix.
std::vector<Alignment> ProteinAligner::first_pass(Letters subject) const {
  const Pairing pairing = plain(query_.scored, subject);
  std::vector<Alignment> found;
  for (const Alignment& gapless : seeder_.find(pairing, trigger_)) {
    if (is_contained(gapless, found)) continue;
    const std::uint64_t length = gapless.end.query - gapless.begin.query;
    const Point end = choose_seed(pairing, gapless.begin, length).seed;
    const std::uint64_t back = length > 11 ? 5 : 0;  // to the stretch's middle
    found.push_back(
        extend_seed(pairing, {end.query - back, end.subject - back}, first_x_drop_, Detail::kScore));
  }
  drop_redundant(found);
  std::erase_if(found, [&](const Alignment& first) {
    return scoring_.statistics.evalue(static_cast<double>(first.score), query_.real.size(), subject.size()) >
           scoring_.first_pass_evalue;
  });
  return found;
}

Alignment ProteinAligner::optimum(Letters subject, std::int32_t best_score) const {
  return align_optimally(plain(query_.seeded, subject), best_score, final_x_drop_);
}

std::vector<Alignment> ProteinAligner::align_plainly(Letters subject, std::int32_t best_score) const {
  const Pairing pairing = plain(query_.scored, subject);
  std::vector<Alignment> found;
  for (const Alignment& first : first_pass(subject)) {
    if (!is_contained(first, found))
      found.push_back(extend_seed(pairing, first.seed, final_x_drop_, Detail::kPath));
  }
  if (best_score > 0 && !reaches(found, best_score)) {
    Alignment best = optimum(subject, best_score);
    if (!std::ranges::equal(query_.seeded, query_.scored)) {
      best =
          extend_seed(pairing, best.seed, final_x_drop_, Detail::kPath);  // through the softly masked letters
    }
    add_better(found, std::move(best));
  }
  return found;
}

/// Scores are in 1/32 units.
std::vector<Alignment> ProteinAligner::align_adjusted(const CompositionAdjuster& adjuster, Letters subject,
                                                      std::int32_t best_score, Adjustment& adjustment) const {
  std::vector<Alignment> firsts = first_pass(subject);
  if (firsts.empty() && best_score == 0) return {};
  std::optional<Alignment> missed;
  // The optimum serves only as a seed here, and is slow to find: it is sought where the words have missed
  // much.
  if (!reaches(firsts, best_score - best_score / 5)) missed = optimum(subject, best_score);
  const Alignment& leader = firsts.empty() ? missed.value() : firsts.front();

  std::vector<Letter> masked(subject.begin(), subject.end());
  const std::vector<Interval> regions = find_seg_regions(subject, kSubjectSeg);
  mask(masked, regions, residue('X'));
  const ScoreScale& scale = scoring_.statistics.gapped();
  const bool is_identical = is_near_identical(leader, query_.scored, subject);
  std::optional<AdjustedMatrix> matrix;
  int matrices = 0;
  bool was_dense = false;
  const auto realign = [&](const Alignment& first) -> std::optional<Alignment> {
    const bool is_dense = scores_like_identity(first, query_.scored.size(), scale);
    const Letters letters = is_identical && is_dense ? subject : Letters(masked);
    if (!matrix || (is_dense != was_dense && (!regions.empty() || is_identical))) {
      const Composition composition(letters);
      if (composition_.residues == 0 || composition.residues == 0) return std::nullopt;
      matrix = adjuster.adjust(composition_, composition);
      adjustment = matrix->adjustment;
      ++matrices;
    }
    was_dense = is_dense;
    return extend_adjusted(query_.scored, letters, first.seed, matrix->scores, scoring_);
  };
  const auto lead = static_cast<std::int64_t>(kFineScale * scale.drop(2)) + 1;
  std::vector<Alignment> found;
  for (const Alignment& first : firsts) {
    if (is_contained({.score = kFineScale * first.score + lead, .begin = first.begin, .end = first.end},
                     found))
      continue;
    const std::optional<Alignment> a = realign(first);
    const auto repeats = [&](const Alignment& earlier) {
      const auto follows = [&](Point point, Point edge) {
        return point.diagonal() == edge.diagonal() &&
               contains(earlier, {.score = a->score, .begin = point, .end = point});
      };
      return matrices > 1 && (follows(a->begin, earlier.begin) || follows(a->end, earlier.end));
    };
    if (a && std::ranges::none_of(found, repeats)) found.push_back(*a);
  }
  if (const auto better = missed ? realign(*missed) : std::nullopt) add_better(found, *better);
  return found;
}

std::vector<Hsp> ProteinAligner::align(Letters subject, std::int32_t best_score) const {
  Adjustment adjustment = Adjustment::kNone;
  std::vector<Alignment> alignments =
      scoring_.adjuster ? align_adjusted(*scoring_.adjuster, subject, best_score, adjustment)
                        : align_plainly(subject, best_score);
  drop_redundant(alignments);
  std::vector<Hsp> hsps;
  for (const Alignment& alignment : alignments) {
    // As in BLAST+, the E-value comes from the unrounded score and the bit score from the rounded one.
    const double score = static_cast<double>(alignment.score) / (scoring_.adjuster ? kFineScale : 1);
    const double evalue = scoring_.statistics.evalue(score, query_.real.size(), subject.size());
    if (evalue > scoring_.evalue || alignment.path.empty()) continue;
    Hsp& hsp = hsps.emplace_back(
        describe(alignment, plain(query_.real, subject), scoring_.aligned_rows ? kProteinSymbols : ""));
    hsp.score = std::llround(score);
    hsp.bit_score = scoring_.statistics.gapped().bits(static_cast<double>(hsp.score));
    hsp.evalue = evalue;
    hsp.adjustment = adjustment;
  }
  return hsps;
}

}  // namespace shardblast
