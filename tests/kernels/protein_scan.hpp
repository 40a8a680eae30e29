// Holds each back end's scan against the reference's: the same pairs pass, with the same scores.
#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "kernels/block_filter/contract.hpp"
#include "scoring/substitution.hpp"
#include "tests/kernels/backends.hpp"
#include "tests/support/profiles.hpp"

namespace shardblast::testing {

using Pairs = std::vector<std::tuple<std::uint32_t, std::uint32_t, std::int32_t>>;

struct Problem {
  std::vector<Sequence> queries;
  std::vector<Sequence> subjects;
  /// For each query in turn, round and round; nothing for no filter.
  std::vector<std::optional<int>> thresholds{std::nullopt};
  std::int32_t slope = 0;
  std::int32_t lowest_score = 0;
  std::string matrix = "BLOSUM62";
  GapCosts gaps{11, 1};
  std::uint32_t seed_shapes = 0;
  /// For each query in turn, round and round. The others are sequences.
  std::vector<bool> has_own_rows{false};
  std::uint8_t band_lead = 0;
};

struct Outcome {
  Pairs pairs;
  kernels::ScanCounts counts;
};

inline void load_subjects(kernels::Slab& slab, const std::vector<Sequence>& subjects) {
  Sequence letters;
  std::vector<std::uint32_t> bounds{0};
  for (const Sequence& subject : subjects) {
    letters.insert(letters.end(), subject.begin(), subject.end());
    bounds.push_back(static_cast<std::uint32_t>(letters.size()));
  }
  load_letters(slab, letters, bounds);
}

/// `slab` holds the problem's subjects.
inline Outcome scan(kernels::Backend& backend, const Problem& problem, const kernels::Slab& slab) {
  const ScoreMatrix matrix = load_substitution(problem.matrix).scores;
  std::vector<kernels::ScanQuery> queries;
  std::vector<std::vector<ScoreRow>> rows;
  for (const Sequence& query : problem.queries) {
    std::optional<int> term = problem.thresholds[queries.size() % problem.thresholds.size()];
    if (term) *term *= 1 << kernels::kTermBits;
    const bool has_rows = problem.has_own_rows[queries.size() % problem.has_own_rows.size()];
    if (has_rows) rows.push_back(varied_rows(query, matrix, queries.size()));
    queries.push_back({{query, has_rows ? ScoreRows(rows.back()) : &matrix},
                       term,
                       problem.lowest_score,
                       problem.band_lead});
  }
  Outcome outcome;
  outcome.counts = backend.scan_proteins({queries, problem.gaps, problem.slope, problem.seed_shapes}, slab,
                                         [&](std::span<const kernels::ScoredPair> pairs) {
                                           for (const auto& pair : pairs)
                                             outcome.pairs.emplace_back(pair.query, pair.subject, pair.score);
                                         });
  std::ranges::sort(outcome.pairs);
  return outcome;
}

inline Outcome scan(kernels::Backend& backend, const Problem& problem) {
  const auto slab = backend.make_slab();
  load_subjects(*slab, problem.subjects);
  return scan(backend, problem, *slab);
}

class ProteinScan : public BackendTest {
 protected:
  /// Returns the pairs found.
  std::size_t expect_as_reference(const Problem& problem) {
    const Outcome expected = scan(*kernels::make_reference_backend(), problem);
    const Outcome found = scan(backend(), problem);
    EXPECT_EQ(found.pairs, expected.pairs);
    EXPECT_EQ(found.counts.survivors, expected.counts.survivors);
    EXPECT_EQ(found.counts.scored_cells, expected.counts.scored_cells);
    return expected.pairs.size();
  }
};

inline std::vector<Sequence> of_lengths(RandomSequences& random, std::initializer_list<std::size_t> lengths) {
  std::vector<Sequence> sequences;
  for (const std::size_t length : lengths) sequences.push_back(random.make(length));
  return sequences;
}

}  // namespace shardblast::testing
