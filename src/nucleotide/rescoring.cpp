#include "nucleotide/rescoring.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <numeric>
#include <optional>

#include "kernels/greedy/contract.hpp"
#include "sequence/alphabet.hpp"

namespace shardblast {
namespace {

using kernels::Run;
using kernels::Segment;
using kernels::Step;
using kernels::Traced;

/// An edge between two columns, counted from the alignment's start.
struct Column {
  std::uint32_t query = 0;
  std::uint32_t subject = 0;

  [[nodiscard]] Column after(Run run) const {
    return {query + (run.step == Step::kSubjectOnly ? 0 : run.length),
            subject + (run.step == Step::kQueryOnly ? 0 : run.length)};
  }
  /// Grows along the path.
  [[nodiscard]] std::uint64_t progress() const { return std::uint64_t{query} + subject; }
};

template <class Visit>
void walk(const Traced& alignment, const Visit& visit) {
  Column at;
  for (const Run& run : alignment.path) {
    visit(at, run);
    at = at.after(run);
  }
}

/// Neither edge lies within a gap.
void keep_between(Traced& alignment, Column begin, Column end) {
  Segment& segment = alignment.segment;
  if (begin.progress() == 0 &&
      end.progress() == Column{segment.query_length, segment.subject_length}.progress())
    return;
  kernels::Path kept;
  walk(alignment, [&](Column at, Run run) {
    const std::uint64_t first = std::max(at.progress(), begin.progress());
    const std::uint64_t last = std::min(at.after(run).progress(), end.progress());
    if (first < last)
      kept.push_back(
          {run.step, static_cast<std::uint32_t>((last - first) / (run.step == Step::kPair ? 2 : 1))});
  });
  alignment.path = std::move(kept);
  segment.query += begin.query;
  segment.subject += begin.subject;
  segment.query_length = end.query - begin.query;
  segment.subject_length = end.subject - begin.subject;
}

/// Those in a row, of plain bases.
std::uint32_t count_matches(const Letter* ours, const Letter* theirs, std::uint32_t most) {
  constexpr std::uint64_t kCodeBits = 0xFCFCFCFCFCFCFCFC;
  std::uint32_t count = 0;
  for (std::array<std::uint64_t, 2> eight{}; count + 8 <= most; count += 8) {
    std::memcpy(eight.data(), ours + count, 8);
    std::memcpy(&eight[1], theirs + count, 8);
    if (const std::uint64_t stops = (eight[0] ^ eight[1]) | (eight[0] & kCodeBits); stops != 0)
      return count + std::countr_zero(stops) / 8;
  }
  while (count < most && ours[count] == theirs[count] && ours[count] < kPlainBases) ++count;
  return count;
}

void add_matches(Traced& alignment, const AlignedLetters& letters, std::int32_t reward) {
  Segment& segment = alignment.segment;
  const auto is_match = [](Letter a, Letter b) { return a == b && a < kPlainBases; };
  std::uint32_t before = 0;
  while (before < letters.pairs_before(segment) && is_match(letters.query(segment.query - before - 1)[0],
                                                            letters.subject(segment.subject - before - 1)[0]))
    ++before;
  const Letters query = letters.query(segment.query_end());
  const auto after = static_cast<std::uint32_t>(
      std::ranges::mismatch(query, letters.subject(segment.subject_end()), is_match).in1 - query.begin());
  alignment.path.front().length += before;
  alignment.path.back().length += after;
  segment.query -= before;
  segment.subject -= before;
  segment.query_length += before + after;
  segment.subject_length += before + after;
  segment.score += static_cast<std::int32_t>(before + after) * reward;
}

}  // namespace

void AlignedLetters::load(const Segment& segment, const Source& query, const Source& subject) {
  const auto unpack = [](const Source& source, std::vector<Letter>& letters) {
    const auto before =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(source.before, kernels::kRescoringMargin));
    const auto after =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(source.after, kernels::kRescoringMargin));
    letters.resize(before + source.span.length + after);
    source.span.bases.unpack(source.span.edge - before, source.span.edge + source.span.length + after,
                             letters.data());
    return before;
  };
  query_begin_ = segment.query - unpack(query, query_);
  subject_begin_ = segment.subject - unpack(subject, subject_);
}

std::uint64_t AlignedLetters::pairs_before(const Segment& segment) const {
  return std::min(segment.query - query_begin_, segment.subject - subject_begin_);
}

void cut_off(Traced& alignment, const Segment& winner, SharedEnd end) {
  const Segment& segment = alignment.segment;
  const bool keeps_tail = end == SharedEnd::kStart;
  const std::int64_t query = std::int64_t{keeps_tail ? winner.query_end() : winner.query} - segment.query;
  const auto subject =
      static_cast<std::int64_t>((keeps_tail ? winner.subject_end() : winner.subject) - segment.subject);
  // The first edge that has passed the winner's other end in both sequences.
  std::optional<Column> cut;
  walk(alignment, [&](Column at, Run run) {
    if (cut || at.after(run).query < query || at.after(run).subject < subject) return;
    if (run.step == Step::kPair)
      run.length =
          static_cast<std::uint32_t>(std::max({query - at.query, subject - at.subject, std::int64_t{1}}));
    cut = at.after(run);
  });
  if (cut)
    keep_between(alignment, keeps_tail ? *cut : Column{},
                 keeps_tail ? Column{segment.query_length, segment.subject_length} : *cut);
}

void rescore(Traced& alignment, const AlignedLetters& letters, const kernels::DnaRules& rules,
             std::int32_t cutoff) {
  const bool is_linear = rules.gaps == kernels::Gaps::kGreedy;
  const std::int64_t scale = is_linear ? kernels::greedy_scale(rules.reward) : 1;
  const std::int64_t gap_extend =
      is_linear ? scale * (rules.reward - 2 * rules.penalty) / 2 : rules.gap_costs.extend;
  const Letters query = letters.query(alignment.segment.query);
  const Letters subject = letters.subject(alignment.segment.subject);
  std::int64_t sum = 0;
  std::int64_t best = 0;
  Column begin;
  Column best_begin;
  Column best_end;
  const auto add = [&](std::int64_t score, Column after) {
    sum += score;
    if (sum < 0) {
      sum = 0;
      begin = after;
      if (best < cutoff) best = 0;
    } else if (sum > best) {
      best = sum;
      best_begin = begin;
      best_end = after;
    }
  };
  walk(alignment, [&](Column at, Run run) {
    if (run.step != Step::kPair) return add(-rules.gap_costs.open - gap_extend * run.length, at.after(run));
    const Letter* ours = &query[at.query];
    const Letter* theirs = &subject[at.subject];
    for (std::uint32_t done = 0; done < run.length; ++done) {
      const std::uint32_t first = done;
      done += count_matches(ours + done, theirs + done, run.length - done);
      add(scale * rules.reward * (done - first), at.after({Step::kPair, done}));
      if (done < run.length)
        add(scale * rules.scores[ours[done]][theirs[done]], at.after({Step::kPair, done + 1}));
    }
  });
  alignment.segment.score = static_cast<std::int32_t>(best / scale);
  if (best == 0) return;
  keep_between(alignment, best_begin, best_end);
  if (rules.gaps != kernels::Gaps::kNone) add_matches(alignment, letters, rules.reward);
}

std::uint32_t count_identities(const Traced& alignment, const AlignedLetters& letters) {
  const Letters query = letters.query(alignment.segment.query);
  const Letters subject = letters.subject(alignment.segment.subject);
  std::uint32_t identities = 0;
  walk(alignment, [&](Column at, Run run) {
    if (run.step != Step::kPair) return;
    const Letters ours = query.subspan(at.query, run.length);
    identities += std::transform_reduce(ours.begin(), ours.end(), &subject[at.subject], 0U, std::plus{},
                                        std::equal_to{});
  });
  return identities;
}

void write_rows(const Traced& alignment, const AlignedLetters& letters, std::string& query_row,
                std::string& subject_row) {
  const auto add = [](std::string& row, Letters from, Run run, Step absent) {
    row += run.step == absent ? std::string(run.length, '-') : decode(from.first(run.length), kBaseSymbols);
  };
  walk(alignment, [&](Column at, Run run) {
    add(query_row, letters.query(alignment.segment.query + at.query), run, Step::kSubjectOnly);
    add(subject_row, letters.subject(alignment.segment.subject + at.subject), run, Step::kQueryOnly);
  });
}

}  // namespace shardblast
