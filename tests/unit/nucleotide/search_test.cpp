// blastn through the public API, on sequences whose alignments are known.
#include <algorithm>
#include <set>

#include "database/hdf5/writer.hpp"
#include "nucleotide/setup.hpp"
#include "search/hsp_limits.hpp"
#include "shardblast/shardblast.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_dna.hpp"

namespace shardblast::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

struct System {
  std::string task;
  int reward;
  int penalty;
  GapCosts gaps;
};

std::vector<System> systems() {
  return {{"megablast", 1, -2, {0, 0}},
          {"megablast", 2, -3, {0, 0}},
          {"blastn", 2, -3, {5, 2}},
          {"blastn", 1, -1, {0, 2}},
          {"dc-megablast", 2, -3, {5, 2}}};
}

SearchOptions options_for(const System& system) {
  return {.evalue = 1e-6,
          .gapopen = system.gaps.open,
          .gapextend = system.gaps.extend,
          .reward = system.reward,
          .penalty = system.penalty};
}

/// Column by column, in half points.
std::int64_t rescore(const Hsp& hsp, const System& system) {
  const int extend = system.gaps.first() == 0 ? system.reward - 2 * system.penalty : 2 * system.gaps.extend;
  std::int64_t score = 0;
  for (std::size_t column = 0; column < hsp.length; ++column) {
    const char a = hsp.query_row.at(column);
    const char b = hsp.subject_row.at(column);
    if (a != '-' && b != '-') {
      score += 2 * std::int64_t{
                       base_score(kBaseSymbols.find(a), kBaseSymbols.find(b), system.reward, system.penalty)};
    } else {
      const std::string& row = a == '-' ? hsp.query_row : hsp.subject_row;
      score -= extend + (row.at(column - 1) == '-' ? 0 : 2 * system.gaps.open);
    }
  }
  return score / 2;
}

/// From 1, and on the other strand if `start` is past `end`.
std::string part(const std::string& bases, std::uint64_t start, std::uint64_t end) {
  return start <= end ? bases.substr(start - 1, end - start + 1)
                      : other_strand(bases.substr(end - 1, start - end + 1));
}

void expect_consistent(Hsp hsp, const System& system, const std::string& query, const std::string& subject) {
  EXPECT_EQ(rescore(hsp, system), hsp.score) << system.task;
  std::uint64_t identities = 0;
  for (std::size_t column = 0; column < hsp.length; ++column)
    identities += static_cast<int>(hsp.query_row[column] == hsp.subject_row[column]);
  EXPECT_EQ(identities, hsp.identities);
  EXPECT_EQ(std::erase(hsp.query_row, '-') + std::erase(hsp.subject_row, '-'), hsp.gaps);
  EXPECT_TRUE(hsp.query_row == part(query, hsp.query_start, hsp.query_end));
  EXPECT_TRUE(hsp.subject_row == part(subject, hsp.subject_start, hsp.subject_end));
}

auto ends_of(const Hsp& hsp) {
  return std::tuple(hsp.query_start, hsp.query_end, hsp.subject_start, hsp.subject_end);
}

class NucleotideSearch : public ::testing::Test {
 protected:
  void use_subjects(const std::vector<std::string>& subjects) const {
    std::vector<Record> records;
    records.reserve(subjects.size());
    for (const std::string& bases : subjects) records.push_back({"s", bases});
    build_database({.inputs = {folder.write("subjects.fa", to_fasta(records))},
                    .database = folder / "DB",
                    .molecule = Molecule::kNucleotide,
                    .chunk_letters = 9973});
  }

  [[nodiscard]] std::vector<Hit> hits_of(const std::string& query, const std::string& task,
                                         SearchOptions options) const {
    options.program = Program::kBlastn;
    options.task = task;
    options.aligned_rows = true;
    std::vector<Hit> hits;
    search(folder.write("query.fa", to_fasta({{"q", query}})), folder / "DB", options,
           {.device = Device::kCpu}, [&](const QueryResult& result) { hits = result.hits; });
    return hits;
  }

  Scratch folder;
  RandomDna random{1};
};

TEST_F(NucleotideSearch, ReportsRowsThatGiveTheirScores) {
  const std::string gene = random.make(600);
  const std::string query = random.blur(gene, 5);
  std::vector<std::string> subjects;
  for (std::size_t number = 0; number < 60; ++number) {
    std::string copy = random.blur(random.mutate(gene, number % 15, number % 4), number % 7);
    copy.insert(0, random.make(number % 3 * 50));
    subjects.push_back(number % 2 == 0 ? copy : other_strand(copy));
  }
  use_subjects(subjects);
  for (const System& system : systems()) {
    const std::vector<Hit> hits = hits_of(query, system.task, options_for(system));
    EXPECT_GE(hits.size(), 55) << system.task;
    for (const Hit& hit : hits) {
      EXPECT_EQ(hit.hsps.front().subject_frame, hit.ordinal % 2 == 0 ? 1 : -1);
      for (const Hsp& hsp : hit.hsps) expect_consistent(hsp, system, query, subjects[hit.ordinal]);
    }
  }
}

TEST_F(NucleotideSearch, KeepsAnAlignmentOfSeveralStagesWhole) {
  const std::string head = random.make(100);
  const std::string body = random.make(70'000);
  const std::string tail = random.make(100);
  const std::string query = head + body + tail;
  const std::string subject = head + random.mutate(body, 3, 1) + tail;
  use_subjects({subject, other_strand(subject)});
  for (const System& system : systems()) {
    const std::vector<Hit> hits = hits_of(query, system.task, options_for(system));
    ASSERT_EQ(hits.size(), 2);
    EXPECT_EQ(hits[0].hsps[0].score, hits[1].hsps[0].score);
    for (const Hit& hit : hits) {
      ASSERT_EQ(hit.hsps.size(), 1) << system.task;
      const bool is_plus = hit.ordinal == 0;
      EXPECT_THAT(ends_of(hit.hsps[0]),
                  FieldsAre(1, query.size(), is_plus ? 1 : subject.size(), is_plus ? subject.size() : 1));
      expect_consistent(hit.hsps[0], system, query, is_plus ? subject : other_strand(subject));
    }
  }
}

TEST_F(NucleotideSearch, StopsAtTheEndsOfRecords) {
  const std::string query = random.make(300);
  use_subjects({query.substr(0, 100), query.substr(100, 27), query.substr(127, 28), query.substr(155)});
  std::vector<std::tuple<int, int, int, int>> found;
  for (const Hit& hit : hits_of(query, "megablast", {})) {
    for (const Hsp& hsp : hit.hsps) found.emplace_back(ends_of(hsp));
  }
  // The second record is one base short of a word.
  EXPECT_THAT(
      found, ElementsAre(FieldsAre(156, 300, 1, 145), FieldsAre(1, 100, 1, 100), FieldsAre(128, 155, 1, 28)));
}

TEST_F(NucleotideSearch, FindsEachCopyOfASatellite) {
  const std::string unit = random.make(171);
  use_subjects({repeat(unit, 100)});
  for (const char* task : {"megablast", "blastn", "dc-megablast"}) {
    const std::vector<Hit> hits = hits_of(repeat(unit, 3), task, {.evalue = 1e-20, .dust = std::nullopt});
    ASSERT_EQ(hits.size(), 1);
    std::set<std::uint64_t> starts;
    for (const Hsp& hsp : hits[0].hsps) {
      if (hsp.identities == 3 * unit.size()) starts.insert(hsp.subject_start);
    }
    EXPECT_EQ(starts.size(), 98) << task;
  }
}

TEST_F(NucleotideSearch, FindsPolyAOnlyWithoutDust) {
  const std::string query(100, 'A');
  use_subjects({"C" + std::string(500, 'A') + "C", std::string(100, 'T'), std::string(5000, 'N')});
  for (const char* task : {"megablast", "blastn"}) {
    EXPECT_THAT(hits_of(query, task, {}), ::testing::IsEmpty());
    const std::vector<Hit> hits = hits_of(query, task, {.dust = std::nullopt});
    ASSERT_EQ(hits.size(), 2);
    EXPECT_THAT(ends_of(hits[0].hsps[0]), FieldsAre(1, 100, 100, 1));
    EXPECT_EQ(std::ranges::count(hits[1].hsps, 100, &Hsp::identities), 401) << task;
  }
}

TEST_F(NucleotideSearch, FindsThousandsOfCopies) {
  const std::string gene = random.make(200);
  std::vector<std::string> subjects(2000);
  for (std::string& subject : subjects) subject = gene.substr(0, 40) + random.mutate(gene.substr(40), 4, 0);
  use_subjects(subjects);
  EXPECT_EQ(hits_of(gene, "megablast", {.max_target_seqs = 5000}).size(), subjects.size());
}

TEST_F(NucleotideSearch, StopsAtARunOfNSoThatBothHalvesPassAnIdentityLimit) {
  const std::string gene = random.make(600);
  use_subjects({gene.substr(0, 280) + std::string(35, 'N') + gene.substr(315)});
  const std::vector<Hit> hits = hits_of(gene, "megablast", {.perc_identity = 95});
  ASSERT_EQ(hits.size(), 1);
  ASSERT_EQ(hits[0].hsps.size(), 2);
  EXPECT_THAT(ends_of(hits[0].hsps[0]), FieldsAre(316, 600, 316, 600));
  EXPECT_THAT(ends_of(hits[0].hsps[1]), FieldsAre(1, 280, 1, 280));
}

TEST_F(NucleotideSearch, ReportsOnlyWhatReachesMinRawGappedScore) {
  const std::string gene = random.make(300);
  use_subjects({gene, gene.substr(0, 100), gene.substr(200, 99)});
  SearchOptions options;
  options.min_raw_gapped_score = 100;
  EXPECT_EQ(hits_of(gene, "megablast", options).size(), 2);
  EXPECT_EQ(hits_of(gene, "megablast", {}).size(), 3);
}

TEST_F(NucleotideSearch, FindsEverySiteOfADegeneratePrimer) {
  const std::string primer = "GGACTACNVGGGTWTCTAAT";
  std::string genome;
  for (const char* site : {"GGACTACCAGGGTATCTAAT", "GGACTACACGGGTTTCTAAT", "GGACTACTGGGGTATCTAAT"})
    genome += random.make(500) + site + random.make(500) + other_strand(site);
  use_subjects({genome});
  const std::vector<Hit> hits = hits_of(primer, "blastn-short", {.evalue = 0.1});
  ASSERT_EQ(hits.size(), 1);
  ASSERT_EQ(hits[0].hsps.size(), 6);
  for (const Hsp& hsp : hits[0].hsps) {
    EXPECT_EQ(hsp.length, primer.size());
    EXPECT_NEAR(hsp.bit_score, 26.1, 0.05);  // BLAST+'s; a plain query's constants give 24.3
  }
}

/// Relatives whose first extensions rank them otherwise than their final ones do, with many ties.
std::vector<std::string> redundant_subjects(RandomDna& random, const std::string& gene) {
  std::vector<std::string> subjects;
  for (std::size_t number = 0; number < 240; ++number) {
    std::string copy = random.mutate(gene, number % 9, number % 3);
    if (number % 4 == 0) copy.insert(20 + number, random.make(number % 23));
    if (number % 5 == 0) copy.replace(number, number % 17, number % 17, 'N');
    if (number % 7 == 0) copy = copy.substr(number / 2, 90 + number % 50);
    subjects.push_back(number % 6 == 5 ? subjects[number / 2]
                                       : (number % 2 == 0 ? copy : other_strand(copy)));
  }
  return subjects;
}

std::vector<std::tuple<std::uint64_t, std::int64_t, std::uint64_t>> outline(std::span<const Hit> hits) {
  std::vector<std::tuple<std::uint64_t, std::int64_t, std::uint64_t>> rows;
  for (const Hit& hit : hits) {
    for (const Hsp& hsp : hit.hsps) rows.emplace_back(hit.ordinal, hsp.score, hsp.query_start);
  }
  return rows;
}

TEST_F(NucleotideSearch, ReportsTheStartOfTheWholeListForAnyLimit) {
  const std::string gene = random.make(300);
  use_subjects(redundant_subjects(random, gene));
  for (const char* task : {"megablast", "blastn"}) {
    for (SearchOptions options : std::vector<SearchOptions>{{}, {.perc_identity = 96}, {.ungapped = true}}) {
      const std::vector<Hit> all = hits_of(gene, task, options);
      ASSERT_GT(all.size(), 40);
      for (const std::uint32_t k : {1, 7, 40}) {
        options.max_target_seqs = k;
        EXPECT_EQ(outline(hits_of(gene, task, options)), outline(std::span(all).first(k))) << task << k;
      }
    }
  }
}

TEST_F(NucleotideSearch, CullsAsIfItHadEveryHit) {
  const std::string gene = random.make(300);
  const std::string rare = random.make(60);
  std::vector<std::string> subjects = redundant_subjects(random, gene);
  subjects.insert(subjects.begin() + 100, rare);
  subjects.insert(subjects.end(), 1100, gene.substr(10));
  use_subjects(subjects);
  for (const std::uint32_t limit : {1, 3}) {
    std::vector<Hit> all = hits_of(gene + rare, "megablast", {.max_target_seqs = 5000});
    cull(all, limit);
    const auto found = outline(hits_of(gene + rare, "megablast", {.culling_limit = limit}));
    EXPECT_THAT(found, ::testing::UnorderedElementsAreArray(outline(all)));
    EXPECT_THAT(found, ::testing::Contains(FieldsAre(100, 60, 301)));
  }
}

TEST(NucleotideStatistics, MatchBlastForEveryScoreAndGapCost) {
  const std::vector<std::string> lines = lines_of(read_file(data_file("dna_statistics.txt")));
  ASSERT_EQ(lines.size(), 89);
  for (const std::string& line : lines) {
    int reward = 0;
    int penalty = 0;
    GapCosts gaps;
    std::int32_t score = 0;
    std::uint64_t query_length = 0;
    SearchSpace space;
    double evalue = 0;
    double bits = 0;
    std::istringstream(line) >> reward >> penalty >> gaps.open >> gaps.extend >> score >> query_length >>
        space.letters >> space.sequences >> evalue >> bits;
    const NucleotideStatistics statistics(reward, penalty, gaps.open < 0 ? std::nullopt : std::optional(gaps),
                                          space);
    const QueryScale scale{statistics.gapped().lambda, statistics.gapped().k, statistics.cells(query_length),
                           statistics.rounds_to_even()};
    EXPECT_NEAR(scale.evalue(score) / evalue, 1, 1e-5) << line;
    EXPECT_NEAR(scale.bits(score) / bits, 1, 1e-5) << line;
  }
}

TEST(NucleotideStatistics, RefuseWhatHasNoConstantsAndListWhatDoes) {
  EXPECT_THAT([] { const NucleotideStatistics statistics(7, -9, std::nullopt, {}); },
              fails_with(Fault::kEngine, "-reward 7 -penalty -9", "2/-3"));
  EXPECT_THAT([] { const NucleotideStatistics statistics(4, -6, GapCosts{5, 2}, {}); },
              fails_with(Fault::kEngine, "-gapopen 5 -gapextend 2", "10/4"));
}

}  // namespace
}  // namespace shardblast::testing
