// Where BLAST+ starts each extension of a seed, and what a pair can score at most: written once, for every
// form.
//
// `Sides` extends in one direction. Both of its calls return false if the job is too large for it:
//   bool greedy(const BaseRays&, const GreedyRules&, bool traces, Side&)
//   bool affine(const BaseRays&, std::int32_t x_drop, bool traces, Side&)
// On a GPU a whole warp runs this code, with the same values in every lane.
#pragma once

#include <cstdint>

#include "kernels/dna/contract.hpp"
#include "kernels/greedy/contract.hpp"

namespace shardblast::kernels {

/// A segment's strand and record. Edges count from their starts.
class SequencePair {
 public:
  SHARDBLAST_HOST_DEVICE SequencePair(const DnaSequences& sequences, const Segment& segment,
                                      bool sees_subject_codes)
      : query_(sequences.queries),
        subject_(sequences.subjects),
        query_begin_(sequences.strands[segment.strand].begin),
        query_length_(sequences.strands[segment.strand].end - query_begin_),
        subject_begin_(sequences.bounds[segment.record]),
        subject_length_(sequences.bounds[segment.record + 1] - subject_begin_) {
    query_.codes = query_.codes.meeting(query_begin_, query_begin_ + query_length_);
    subject_.codes = sees_subject_codes
                         ? subject_.codes.meeting(subject_begin_, subject_begin_ + subject_length_)
                         : CodeRuns{};
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE BaseRays rays(std::uint32_t query, std::uint32_t subject,
                                                     bool backward) const {
    const std::uint32_t rows = backward ? query : query_length_ - query;
    std::uint32_t columns = backward ? subject : subject_length_ - subject;
    if (subject_length_ >= kLongRecord) columns = lesser(columns, rows + kMostGaps);
    BaseRays rays{
        {query_, query_begin_ + query, rows}, {subject_, subject_begin_ + subject, columns}, backward};
    const std::uint32_t first = backward ? rays.subject.edge - columns : rays.subject.edge;
    rays.subject.bases.codes = subject_.codes.meeting(first, first + columns);
    return rays;
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool is_same(std::uint32_t query, std::uint32_t subject) const {
    return query_.letter(query_begin_ + query) == subject_.letter(subject_begin_ + subject);
  }
  /// On both sides of a segment.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t codes_in(const Segment& segment) const {
    const auto subject = static_cast<std::uint32_t>(subject_begin_ + segment.subject);
    return query_.codes.letters_in(query_begin_ + segment.query, query_begin_ + segment.query_end()) +
           subject_.codes.letters_in(subject, subject + segment.subject_length);
  }
  /// That an extension from this edge may meet.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t codes_in_reach(std::uint32_t query,
                                                                    std::uint32_t subject) const {
    if (query_.codes.count + subject_.codes.count == 0) return 0;
    const std::uint32_t edge = subject_begin_ + subject;
    return query_.codes.letters_in(query_begin_, query_begin_ + query_length_) +
           subject_.codes.letters_in(edge - rays(query, subject, true).subject.length,
                                     edge + rays(query, subject, false).subject.length);
  }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t query_length() const { return query_length_; }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t subject_length() const { return subject_length_; }

 private:
  Bases query_;
  Bases subject_;
  std::uint32_t query_begin_;
  std::uint32_t query_length_;
  std::uint32_t subject_begin_;
  std::uint32_t subject_length_;
};

/// The edge before a pair of letters.
struct Edge {
  std::uint32_t query;
  std::uint32_t subject;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE Edge plus(std::uint32_t pairs) const {
    return {query + pairs, subject + pairs};
  }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE Edge minus(std::uint32_t pairs) const {
    return {query - pairs, subject - pairs};
  }
};

SHARDBLAST_HOST_DEVICE inline Edge anchor_of(const Segment& segment) {
  return {segment.query + segment.query_anchor,
          static_cast<std::uint32_t>(segment.subject) + segment.subject_anchor};
}

/// An extension to both sides of an edge.
struct TwoSides {
  Edge from;
  Side left;
  Side right;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE Segment segment(const DnaRules& rules, const Segment& start,
                                                       Edge anchor) const {
    Segment whole = start;
    whole.query = from.query - left.query;
    whole.subject = from.subject - left.subject;
    whole.query_length = left.query + right.query;
    whole.subject_length = left.subject + right.subject;
    const std::int64_t sum = left.score + right.score;
    whole.score =
        static_cast<std::int32_t>(rules.gaps == Gaps::kGreedy ? sum / greedy_scale(rules.reward) : sum);
    whole.query_anchor = static_cast<std::int32_t>(anchor.query - whole.query);
    whole.subject_anchor =
        static_cast<std::int32_t>(anchor.subject - static_cast<std::uint32_t>(whole.subject));
    return whole;
  }
};

struct FirstStart {
  Edge anchor;
  Edge from;
  std::int32_t x_drop;
};

/// For affine gaps. BLAST+ starts at the next edge between bytes of its packed subject.
SHARDBLAST_HOST_DEVICE inline FirstStart first_start(const DnaRules& rules, const SequencePair& pair,
                                                     const Segment& seed) {
  const std::int32_t least_drop = rules.gap_costs.first();
  if (rules.gaps != Gaps::kAffine) {
    const Edge middle =
        Edge{seed.query, static_cast<std::uint32_t>(seed.subject)}.plus(seed.query_length / 2);
    return {middle, middle, greater(rules.first_drop, least_drop)};
  }
  Edge anchor = anchor_of(seed);
  if (anchor.query + 8 <= seed.query_end()) anchor = anchor.plus(3);
  Edge from = anchor.plus(4 - anchor.subject % 4);
  if (from.query > pair.query_length() || from.subject > pair.subject_length()) from = from.minus(4);
  return {anchor, from, greater(lesser(rules.first_drop, seed.score), least_drop)};
}

/// The middle of the longest run of matches that either side met, as far as that lies within the side.
SHARDBLAST_HOST_DEVICE inline Edge greedy_anchor(const TwoSides& sides) {
  const auto half_of_run = [](const Side& side) {
    return lesser(side.run.length, lesser(side.query - side.run.query, side.subject - side.run.subject)) / 2;
  };
  const auto holds_run = [](const Side& side) {
    return side.run.query < side.query && side.run.subject < side.subject;
  };
  const std::uint32_t left = holds_run(sides.left) ? half_of_run(sides.left) : 0;
  const std::uint32_t right = holds_run(sides.right) ? half_of_run(sides.right) : 0;
  const Edge from = sides.from;
  if (right > left)
    return Edge{from.query + sides.right.run.query, from.subject + sides.right.run.subject}.plus(right);
  if (!holds_run(sides.left)) return from;
  return Edge{from.query - sides.left.run.query, from.subject - sides.left.run.subject}.minus(left);
}

template <class Sides>
SHARDBLAST_HOST_DEVICE bool make_first_extension(Sides& extender, const DnaRules& rules,
                                                 const DnaSequences& sequences, const Segment& seed,
                                                 Segment& first) {
  const SequencePair pair(sequences, seed, false);
  const FirstStart start = first_start(rules, pair, seed);
  TwoSides sides{start.from, {}, {}};
  SHARDBLAST_NO_UNROLL
  for (int backward = 0; backward < 2; ++backward) {
    const BaseRays rays = pair.rays(start.from.query, start.from.subject, backward == 1);
    Side side;
    if (rules.gaps == Gaps::kGreedy) {
      if (!extender.greedy(rays, greedy_rules(rules.reward, rules.penalty, rules.first_drop), false, side))
        return false;
    } else {
      // Here BLAST+'s rows are the subject's letters, which decides ties.
      Side swapped;
      if (!extender.affine(rays.swapped(), start.x_drop, false, swapped)) return false;
      side.score = swapped.score;
      side.query = swapped.subject;
      side.subject = swapped.query;
    }
    (backward == 1 ? sides.left : sides.right) = side;
  }
  first = sides.segment(rules, seed, rules.gaps == Gaps::kGreedy ? greedy_anchor(sides) : start.anchor);
  return true;
}

/// An anchor among few equal letters moves along its diagonal: into the first run of 16, or else the longest.
SHARDBLAST_HOST_DEVICE inline Edge final_anchor(const SequencePair& pair, const Segment& first) {
  constexpr std::uint32_t kEnough = 12;  // the anchor counts twice
  constexpr std::uint32_t kLongRun = 16;
  const Edge anchor = anchor_of(first);
  const auto is_same = [&](Edge edge) { return pair.is_same(edge.query, edge.subject); };
  std::uint32_t equal = 0;
  for (Edge at = anchor;
       equal < kEnough && at.query < first.query_end() && at.subject < pair.subject_length() && is_same(at);
       at = at.plus(1))
    ++equal;
  const bool is_inside = anchor.query < pair.query_length() && anchor.subject < pair.subject_length();
  for (std::uint32_t back = 0; is_inside && equal < kEnough && back <= lesser(anchor.query, anchor.subject) &&
                               is_same(anchor.minus(back));
       ++back)
    ++equal;
  if (equal == kEnough) return anchor;

  const Edge begin =
      anchor.minus(static_cast<std::uint32_t>(lesser(first.query_anchor, first.subject_anchor)));
  const std::int64_t length = lesser(std::int64_t{first.query_end()} - begin.query,
                                     static_cast<std::int64_t>(first.subject_end()) - begin.subject);
  Edge best = anchor;
  std::uint32_t longest = 0;
  std::uint32_t run = 0;
  for (std::uint32_t at = 0; at <= length; ++at) {
    if (at < length && is_same(begin.plus(at))) {
      if (++run == kLongRun) return begin.plus(at - (kLongRun - 1) / 2);
      continue;
    }
    if (run > longest) {
      longest = run;
      best = begin.plus(at - run / 2);
    }
    run = 0;
  }
  return best;
}

template <class Sides>
SHARDBLAST_HOST_DEVICE bool make_final_extension(Sides& extender, const DnaRules& rules,
                                                 const SequencePair& pair, const Segment& first, bool traces,
                                                 TwoSides& sides) {
  sides.from = final_anchor(pair, first);
  // With affine gaps, the anchor's own pair belongs to the left side.
  if (rules.gaps == Gaps::kAffine && sides.from.query < pair.query_length() &&
      sides.from.subject < pair.subject_length())
    sides.from = sides.from.plus(1);
  SHARDBLAST_NO_UNROLL
  for (int backward = 0; backward < 2; ++backward) {
    const BaseRays rays = pair.rays(sides.from.query, sides.from.subject, backward == 1);
    Side side;
    const bool fits =
        rules.gaps == Gaps::kGreedy
            ? extender.greedy(rays, greedy_rules(rules.reward, rules.penalty, rules.final_drop), traces, side)
            : extender.affine(rays, greater(rules.final_drop, rules.gap_costs.first()), traces, side);
    if (!fits) return false;
    (backward == 1 ? sides.left : sides.right) = side;
  }
  return true;
}

/// The most that rescoring gains where a seed or a greedy extension has taken an ambiguity code for a
/// mismatch.
SHARDBLAST_HOST_DEVICE inline std::int64_t gain_from_code(const DnaRules& rules) {
  return greater(rules.scores[0][4], rules.scores[0][14]) - rules.penalty;  // A against R, and N
}

SHARDBLAST_HOST_DEVICE inline std::int64_t deepest_greedy_dip(const DnaRules& rules) {
  return rules.final_drop + 2 * std::int64_t{rules.reward - rules.penalty};
}

enum class Reach { kFound, kHopeless, kTooLarge };

/// A final greedy extension without a path, which stops at the level from which none of its HSPs could score
/// `target`. Until then it is the same as any.
template <class Sides>
SHARDBLAST_HOST_DEVICE Reach extend_toward(Sides& extender, const DnaRules& rules, const SequencePair& pair,
                                           const Segment& first, std::int32_t target, TwoSides& sides) {
  sides.from = final_anchor(pair, first);
  const std::int64_t scale = greedy_scale(rules.reward);
  const std::int64_t gain = gain_from_code(rules) * pair.codes_in_reach(sides.from.query, sides.from.subject);
  std::int64_t other = scale * rules.reward * sides.from.query;  // the most that the other side scores
  SHARDBLAST_NO_UNROLL
  for (int backward = 0; backward < 2; ++backward) {
    const BaseRays rays = pair.rays(sides.from.query, sides.from.subject, backward == 1);
    GreedyRules limited = greedy_rules(rules.reward, rules.penalty, rules.final_drop);
    // A part of either side alone may outscore the whole.
    const std::int64_t dip = scale * deepest_greedy_dip(rules);
    const std::int64_t wanted = scale * (target - gain - 1);
    const std::int64_t needed = backward == 1 && other + dip >= wanted ? 0 : wanted - greater(other, dip);
    const std::int64_t spare = scale * rules.reward * rays.query.length - needed;
    if (needed > 0)
      limited.last_level = static_cast<std::int32_t>(lesser<std::int64_t>(
          greater<std::int64_t>(spare, 0) / (limited.difference - limited.half_match), INT32_MAX));
    Side side;
    if (!extender.greedy(rays, limited, false, side)) return Reach::kTooLarge;
    if (side.score < needed) return Reach::kHopeless;
    other = side.score;
    (backward == 1 ? sides.left : sides.right) = side;
  }
  return Reach::kFound;
}

/// Bounds for the HSPs that can come of one segment.
struct ScoreBounds {
  std::int64_t whole;
  /// For its best part. That may lie beyond a dip in one side, and so outscore the whole.
  std::int64_t part;
};

SHARDBLAST_HOST_DEVICE inline ScoreBounds score_bounds(const DnaRules& rules, const SequencePair& pair,
                                                       const TwoSides& sides, const Segment& whole) {
  const bool is_greedy = rules.gaps == Gaps::kGreedy;
  const std::int64_t scale = is_greedy ? greedy_scale(rules.reward) : 1;
  const std::int64_t dearest_difference = rules.reward - rules.penalty;
  const auto best_part = [&](const Side& side) {
    const std::int64_t dip = is_greedy
                                 ? lesser(side.differences * dearest_difference, deepest_greedy_dip(rules)) -
                                       std::int64_t{side.first_run} * rules.reward
                                 : greater(rules.final_drop, rules.gap_costs.first());
    return lesser(divide_up(side.score, scale) + greater(dip, std::int64_t{0}),
                  std::int64_t{lesser(side.query, side.subject)} * rules.reward);
  };
  // A gap that both sides start with is paid for twice, and one beside an empty side is dropped.
  const std::int64_t joined = whole.score + rules.gap_costs.open;
  const std::int64_t gain = is_greedy ? gain_from_code(rules) * pair.codes_in(whole) : 0;
  const std::int64_t part = greater(joined, greater(best_part(sides.left), best_part(sides.right))) + gain;
  const bool keeps_score = !rules.is_rescored() && sides.left.query > 0 && sides.right.query > 0;
  return {keeps_score ? whole.score : part, part};
}

inline constexpr std::uint32_t kMostSeedsToBound = 1 << 14;

/// Bounds a pair by extending its seeds in BLAST+'s order. `is_done` is room for a flag for each. A `Team` is
/// `Sides` with lane(), lanes() and first_among(), which gives the one that precedes of the seeds that its
/// lanes name; `count` names none. A bound under `target` need not be tight. Returns the best score that it
/// met.
template <class Team>
// NOLINTNEXTLINE(readability-function-cognitive-complexity): one loop, whose state stays in registers
SHARDBLAST_HOST_DEVICE std::int32_t bound_pair(Team& team, const DnaRules& rules,
                                               const DnaSequences& sequences, const Segment* seeds,
                                               std::uint8_t* is_done, std::int32_t target, SeededPair& pair) {
  const std::uint32_t count = pair.seeds;
  if (count > kMostSeedsToBound) return 0;
  std::int32_t best_met = 0;
  ScoreBounds best{0, 0};
  std::uint32_t alignments = 0;
  SeededPair bounded = pair;
  bounded.query_begin = pair.query_end;
  bounded.query_end = 0;
  Segment first;  // contains nothing
  for (std::uint32_t last = count;;) {
    std::uint32_t next = count;
    for (std::uint32_t at = team.lane(); at < count; at += team.lanes()) {
      const bool done =
          last != count && (is_done[at] != 0 || at == last || first.contains(seeds[at], rules.separation));
      is_done[at] = done ? 1 : 0;
      if (!done && (next == count || seeds[at].precedes(seeds[next]))) next = at;
    }
    last = team.first_among(seeds, next, count);
    if (last == count) break;

    Segment whole = seeds[last];
    const Thresholds thresholds = sequences.strands[whole.strand].thresholds;
    const SequencePair letters(sequences, whole, true);
    ScoreBounds bounds{};
    if (rules.gaps == Gaps::kNone) {
      bounds.whole = bounds.part =
          lesser(whole.score + thresholds.gapless_drop + gain_from_code(rules) * letters.codes_in(whole),
                 std::int64_t{whole.query_length} * rules.reward);
    } else {
      if (!make_first_extension(team, rules, sequences, seeds[last], first)) return 0;
      if (first.score < thresholds.cutoff) {
        first = {};
        continue;
      }
      TwoSides sides{};
      Reach reach = Reach::kFound;
      if (rules.gaps == Gaps::kGreedy) {
        reach = extend_toward(team, rules, letters, first, target, sides);
      } else if (!make_final_extension(team, rules, letters, first, false, sides)) {
        reach = Reach::kTooLarge;
      }
      if (reach == Reach::kTooLarge) return 0;
      whole = reach == Reach::kFound ? sides.segment(rules, first, sides.from)
                                     : Segment{.query_length = letters.query_length()};
      bounds = reach == Reach::kFound ? score_bounds(rules, letters, sides, whole)
                                      : ScoreBounds{target - 1, target - 1};
    }
    best_met = greater(best_met, whole.score);
    ++alignments;
    best = {greater(best.whole, bounds.whole), greater(best.part, bounds.part)};
    const std::uint32_t begin =
        whole.strand % 2 == 0 ? whole.query : letters.query_length() - whole.query_end();
    bounded.query_begin = lesser(bounded.query_begin, begin - lesser(begin, kRescoringMargin));
    bounded.query_end = greater(
        bounded.query_end, lesser(begin + whole.query_length + kRescoringMargin, letters.query_length()));
  }
  // Only where there are several can one be cut short by another.
  bounded.bound =
      static_cast<std::int32_t>(lesser(alignments > 1 ? best.part : best.whole, std::int64_t{kUnbounded}));
  pair = bounded;
  return best_met;
}

}  // namespace shardblast::kernels
