// The public API, and through it the properties that every result must have.
#include <algorithm>
#include <cmath>
#include <set>

#include "database/hdf5/writer.hpp"
#include "kernels/smith_waterman/contract.hpp"
#include "scoring/composition.hpp"
#include "search/engine.hpp"
#include "sequence/alphabet.hpp"
#include "sequence/seg.hpp"
#include "shardblast/shardblast.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/protein_families.hpp"

namespace shardblast::testing {
namespace {

using ::testing::ElementsAre;

std::string without_gaps(std::string row) {
  std::erase(row, '-');
  return row;
}

/// Scores the rows column by column. `subject` holds the letters that were scored, which may be masked.
std::int64_t rescore(const Hsp& hsp, Letters subject, const ScoreMatrix& matrix, GapCosts gaps) {
  std::int64_t score = 0;
  std::size_t next = hsp.subject_start - 1;
  for (std::size_t column = 0; column < hsp.length; ++column) {
    const char a = hsp.query_row.at(column);
    const char b = hsp.subject_row.at(column);
    if (a != '-' && b != '-') {
      score += matrix[residue(a)][subject[next]];
    } else {
      const std::string& row = a == '-' ? hsp.query_row : hsp.subject_row;
      score -= row.at(column - 1) == '-' ? gaps.extend : gaps.first();
    }
    if (b != '-') ++next;
  }
  return score;
}

void expect_rows_agree_with_numbers(const Hsp& hsp, const std::string& query, const std::string& subject) {
  EXPECT_EQ(without_gaps(hsp.query_row),
            query.substr(hsp.query_start - 1, hsp.query_end - hsp.query_start + 1));
  EXPECT_EQ(without_gaps(hsp.subject_row),
            subject.substr(hsp.subject_start - 1, hsp.subject_end - hsp.subject_start + 1));
  EXPECT_EQ(hsp.query_row.size(), hsp.length);
  EXPECT_EQ(hsp.subject_row.size(), hsp.length);
  EXPECT_EQ(std::ranges::count(hsp.query_row + hsp.subject_row, '-'), hsp.gaps);
}

std::vector<std::pair<std::uint64_t, std::int64_t>> subjects_and_scores(std::span<const Hit> hits) {
  std::vector<std::pair<std::uint64_t, std::int64_t>> rows;
  for (const Hit& hit : hits) {
    for (const Hsp& hsp : hit.hsps) rows.emplace_back(hit.ordinal, hsp.score);
  }
  return rows;
}

class Search : public ::testing::Test {
 protected:
  void use(Families made) {
    families = std::move(made);
    folder.write("queries.fa", to_fasta(families.queries));
    build_database(
        {.inputs = {folder.write("subjects.fa", to_fasta(families.subjects))}, .database = folder / "DB"});
  }

  std::vector<QueryResult> results(const SearchOptions& options, const RunOptions& run = {}) const {
    std::vector<QueryResult> all;
    search(folder / "queries.fa", folder / "DB", options, run,
           [&](const QueryResult& result) { all.push_back(result); });
    return all;
  }

  /// Calls `check(query, subject, hit)` for each hit, and makes sure that gaps and further HSPs came up.
  template <class Check>
  void for_each_hit(SearchOptions options, const Check& check) const {
    options.aligned_rows = true;
    int gapped = 0;
    int repeated = 0;
    for (const QueryResult& result : results(options)) {
      for (const Hit& hit : result.hits) {
        SCOPED_TRACE(result.title + " with " + hit.title);
        const std::string& query = families.queries.at(result.ordinal).letters;
        const std::string& subject = families.subjects.at(hit.ordinal).letters;
        for (const Hsp& hsp : hit.hsps) expect_rows_agree_with_numbers(hsp, query, subject);
        check(encode(query), encode(subject), hit);
        gapped += static_cast<int>(hit.hsps.at(0).gaps > 0);
        repeated += static_cast<int>(hit.hsps.size() > 1);
      }
    }
    EXPECT_GT(gapped, 20);
    EXPECT_GT(repeated, 5);
  }

  Scratch folder;
  Families families;
};

struct Scoring {
  const char* matrix;
  GapCosts gaps;
};

constexpr std::array<Scoring, 9> kScorings{{{"BLOSUM45", {15, 2}},
                                            {"BLOSUM50", {13, 2}},
                                            {"BLOSUM62", {11, 1}},
                                            {"BLOSUM62", {6, 2}},
                                            {"BLOSUM80", {10, 1}},
                                            {"BLOSUM90", {10, 1}},
                                            {"PAM30", {9, 1}},
                                            {"PAM70", {10, 1}},
                                            {"PAM250", {11, 3}}}};

SearchOptions options_for(const Scoring& scoring, CompositionMode mode) {
  return {.gapopen = scoring.gaps.open,
          .gapextend = scoring.gaps.extend,
          .matrix = scoring.matrix,
          .comp_based_stats = mode};
}

TEST_F(Search, ReportsEveryQueryInOrderWithItsHits) {
  const std::string protein = decode(RandomSequences(1).make(60));
  use({{{"first query", protein}, {"second", "PPPPPPPP"}, {"third", protein.substr(10)}},
       {{"other", "MKV"}, {"same protein", "WW" + protein}}});
  const std::vector<QueryResult> all = results({.evalue = 1e-6}, {.batch_letters = 1});
  ASSERT_EQ(all.size(), 3);
  EXPECT_EQ(all[0].title, "first query");
  EXPECT_TRUE(all[1].hits.empty());
  EXPECT_EQ(all[2].ordinal, 2);
  EXPECT_EQ(all[2].length, 50);
  const Hit& hit = all[2].hits.at(0);
  EXPECT_EQ(std::tuple(hit.ordinal, hit.length, hit.title), std::tuple(1, 62, "same protein"));
  const Hsp& hsp = hit.hsps.at(0);
  EXPECT_THAT(
      (std::array{hsp.query_start, hsp.query_end, hsp.subject_start, hsp.subject_end, hsp.identities}),
      ElementsAre(1, 50, 13, 62, 50));
  EXPECT_EQ(hsp.query_row, "");
}

TEST_F(Search, ThrowsErrorsOfTheRightKind) {
  EXPECT_THAT([&] { results({}); }, fails_with(Fault::kDatabase, "No alias or index file found"));
  use(make_families(1, {3}));
  EXPECT_THAT([&] { results({.matrix = "PAM1"}); }, fails_with(Fault::kInput, "PAM1", "BLOSUM62"));
  folder.write("queries.fa", ">a\nM>\n");
  EXPECT_THAT([&] { results({}); }, fails_with(Fault::kInput, "queries.fa, line 2"));
}

TEST_F(Search, SendsWarningsToTheCaller) {
  use({{{"hollow", ""}}, {{"a", "MKV"}}});
  std::vector<std::string> lines;
  results({}, {.notify = [&](std::string_view line) { lines.emplace_back(line); }});
  EXPECT_THAT(lines, ::testing::Contains(::testing::HasSubstr("'hollow' is empty")));
}

TEST_F(Search, PassesOnTheCallersException) {
  use(make_families(1, {3, 3, 3, 3, 3}));
  const auto stop = [](const QueryResult&) { throw std::range_error("enough"); };
  EXPECT_THROW(search(folder / "queries.fa", folder / "DB", {}, {.batch_letters = 1}, stop),
               std::range_error);
}

TEST_F(Search, PlainAlignmentsRescoreToTheirScoreAndTheBestIsOptimal) {
  use(make_families(2, {30, 30, 30}));
  for (const Scoring& scoring : kScorings) {
    SCOPED_TRACE(scoring.matrix);
    const ScoreMatrix matrix = load_substitution(scoring.matrix).scores;
    for_each_hit(
        options_for(scoring, CompositionMode::kOff), [&](Letters query, Letters subject, const Hit& hit) {
          for (const Hsp& hsp : hit.hsps) EXPECT_EQ(rescore(hsp, subject, matrix, scoring.gaps), hsp.score);
          EXPECT_EQ(hit.hsps.front().score,
                    kernels::reference::find_local_end({query, &matrix}, subject, scoring.gaps).score);
        });
  }
}

TEST_F(Search, AdjustedAlignmentsRescoreToTheirScore) {
  use(make_families(3, {30, 30, 30}));
  using enum CompositionMode;
  for (const Scoring& scoring : kScorings) {
    for (const CompositionMode mode : {kScale, kConditional, kRefit}) {
      SCOPED_TRACE(std::string(scoring.matrix) + ", mode " + std::to_string(static_cast<int>(mode)));
      const CompositionAdjuster adjuster(load_substitution(scoring.matrix), mode);
      const GapCosts gaps{kFineScale * scoring.gaps.open, kFineScale * scoring.gaps.extend};
      for_each_hit(options_for(scoring, mode), [&](Letters query, Sequence subject, const Hit& hit) {
        mask(subject, find_seg_regions(subject, {10, 1.8, 2.1}), residue('X'));
        const ScoreMatrix matrix =
            adjuster.matrix_for(Composition(query), Composition(subject)).on_host().scores;
        for (const Hsp& hsp : hit.hsps)
          EXPECT_EQ((rescore(hsp, subject, matrix, gaps) + kFineScale / 2) / kFineScale, hsp.score);
      });
    }
  }
}

TEST_F(Search, FewerTargetsAreTheFirstOfMore) {
  use(make_families(4, {1200, 30}));
  for (const CompositionMode mode : {CompositionMode::kOff, CompositionMode::kConditional}) {
    const std::vector<QueryResult> many = results({.max_target_seqs = 500, .comp_based_stats = mode});
    ASSERT_EQ(many.at(0).hits.size(), 500);
    for (const std::uint32_t k : {1, 5, 25}) {
      for (const QueryResult& few : results({.max_target_seqs = k, .comp_based_stats = mode})) {
        ASSERT_GE(many.at(few.ordinal).hits.size(), k);
        EXPECT_EQ(subjects_and_scores(few.hits),
                  subjects_and_scores(std::span(many[few.ordinal].hits).first(k)));
      }
    }
  }
}

TEST_F(Search, HigherSensitivityOnlyAddsHits) {
  use(make_families(5, {100, 100, 100}));
  using enum Sensitivity;
  std::set<std::pair<std::uint64_t, std::int64_t>> before;
  for (const Sensitivity level : {kFast, kDefault, kHigh, kExhaustive}) {
    const auto rows = subjects_and_scores(
        results({.max_target_seqs = 100'000, .max_hsps = 1, .searchsp = 1, .sensitivity = level}).at(0).hits);
    const std::set found(rows.begin(), rows.end());
    EXPECT_TRUE(std::ranges::includes(found, before));
    EXPECT_GT(found.size(), before.size());
    before = found;
  }
  EXPECT_EQ(before.size(), families.subjects.size());
}

TEST(BatchLimits, GrowFromASmallStartAndShrinkWithoutLeavingAScrap) {
  const BatchLimits limits{.least_letters = 10, .most_letters = 50};
  const auto sizes = [&](std::uint64_t total, bool resident) {
    std::vector<std::uint64_t> found;
    for (std::uint64_t done = 0; done < total; done += found.back())
      found.push_back(limits.next_letters(done, total - done, resident));
    return found;
  };
  EXPECT_THAT(sizes(192, true), ElementsAre(10, 30, 50, 50, 26, 13, 13));
  EXPECT_THAT(sizes(192, false), ElementsAre(50, 50, 46, 23, 11, 12));
  EXPECT_THAT(sizes(14, true), ElementsAre(14));
  EXPECT_EQ(limits.next_letters(1000, UINT64_MAX, true), 50) << "from a pipe";
}

}  // namespace
}  // namespace shardblast::testing
