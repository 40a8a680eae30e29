// Flags, input and output, and what happens on errors.
#include <nlohmann/json.hpp>

#include "scoring/substitution.hpp"
#include "sequence/alphabet.hpp"
#include "support/scoped_variable.hpp"
#include "tests/end_to_end/program.hpp"
#include "tests/support/random_sequences.hpp"

namespace shardblast::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class CommandLine : public ProgramTest {
 protected:
  void SetUp() override { use_stored_proteins(); }

  std::string search(const std::string& flags = "") const {
    return output_of("blastp -query queries.fa -db DB " + flags);
  }

  /// Unlike the default format, it does not name the database.
  std::string table() const { return search("-outfmt 6"); }

  /// The message comes once however many ranks there are, and no file appears or changes.
  void expect_failure(const std::string& arguments, int status, const std::string& cause,
                      int ranks = 0) const {
    SCOPED_TRACE(arguments);
    const auto before = folder.contents();
    const Outcome outcome = run(arguments, ranks);
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.err.find(cause), outcome.err.rfind(cause)) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(folder.contents(), before);
  }

  /// Its fault comes after batches that have hits. Returns the place that a message must name.
  std::string write_bad_queries() const {
    const std::string good = read_file(folder / "queries.fa");
    folder.write("bad.fa", good + ">bad\nMKV>\n");
    return fmt::format("bad.fa, line {}: '>'", lines_of(good).size() + 2);
  }

  /// Damages one chunk, so that only one rank meets it. Returns the file's name.
  std::string damage_database() const {
    const Sequence letters = encode(read_fasta(folder / "subjects.fa").back().letters);
    std::string volume = lines_of(output_of("dbinfo -db DB")).back().substr(std::size("file:"));
    damage(folder / volume, {letters.begin(), letters.end()});
    return volume;
  }
};

TEST_F(CommandLine, HelpAndVersionNeedNoOtherFlag) {
  EXPECT_THAT(output_of("-help"), AllOf(HasSubstr("makedb"), HasSubstr("dbinfo"), HasSubstr("blastp")));
  EXPECT_THAT(output_of("blastp -help"), HasSubstr("-max_target_seqs"));
  EXPECT_THAT(output_of("makedb -h"), HasSubstr("-chunk_letters"));
  EXPECT_THAT(output_of("-version"), ::testing::MatchesRegex("shardblast [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  EXPECT_EQ(output_of("blastp -version"), output_of("-version"));
}

TEST_F(CommandLine, DoubleDashesWorkLikeSingleOnes) {
  EXPECT_NE(search("-evalue 1e-30"), search());
  EXPECT_EQ(output_of("blastp --query queries.fa --db=DB --evalue=1e-30"), search("-evalue 1e-30"));
}

TEST_F(CommandLine, QueriesComeFromStandardInputByDefault) {
  const std::string expected = search();
  EXPECT_EQ(output_of("blastp -db DB < queries.fa"), expected);
  EXPECT_EQ(output_of("blastp -db DB < queries.fa", 2), expected);
}

TEST_F(CommandLine, ADashMeansStandardInputOrOutput) {
  output_of("makedb -in - -dbtype prot -out piped < subjects.fa");
  EXPECT_EQ(output_of("blastp -db piped -query - -out - -outfmt 6 < queries.fa"), table());
}

TEST_F(CommandLine, MakedbReadsStandardInput) {
  output_of("makedb -dbtype prot -out piped < subjects.fa");
  EXPECT_EQ(output_of("blastp -query queries.fa -db piped -outfmt 6"), table());
}

TEST_F(CommandLine, SubjectFileActsAsADatabaseOnEveryRank) {
  EXPECT_EQ(output_of("blastp -query queries.fa -subject subjects.fa -outfmt 6", 2), table());
}

TEST_F(CommandLine, OutReplacesItsFileAndLeavesNoOther) {
  folder.write("hits.tsv", std::string(100'000, 'x'));
  const std::size_t files = folder.contents().size();
  EXPECT_EQ(search("-out hits.tsv"), "");
  EXPECT_EQ(read_file(folder / "hits.tsv"), search());
  EXPECT_EQ(folder.contents().size(), files);
}

TEST_F(CommandLine, ColumnsComeOnceInTheOrderGiven) {
  EXPECT_THAT(search("-outfmt '6 qlen qseqid qlen qacc'"), StartsWith("84\tQ7MTM2\tQ7MTM2\n"));
}

TEST_F(CommandLine, AQueryWithoutAHeaderIsNumbered) {
  folder.write("bare.txt", read_fasta(folder / "queries.fa").front().letters);
  EXPECT_THAT(output_of("blastp -query bare.txt -db DB -outfmt 6"), StartsWith("Query_1\t"));
}

TEST_F(CommandLine, ConfigSetsFlagsAndArgumentsOverrideIt) {
  folder.write("site.conf",
               "\xEF\xBB\xBF# a site's defaults\r\nevalue = 1e-30  # strict\r\n\r\nlcase_masking = true\r\n"
               "outfmt = \"6 sseqid score\"");
  const std::string rest = " -lcase_masking -outfmt '6 sseqid score'";
  EXPECT_EQ(search("-config site.conf"), search("-evalue 1e-30" + rest));
  EXPECT_EQ(search("-evalue 1 -config site.conf"), search("-evalue 1" + rest));
  EXPECT_NE(search("-evalue 1" + rest), search("-evalue 1e-30" + rest));
}

TEST_F(CommandLine, DbinfoAndReportDescribeTheDatabaseAndTheRun) {
  const std::vector<Record> subjects = read_fasta(folder / "subjects.fa");
  std::size_t letters = 0;
  for (const Record& subject : subjects) letters += subject.letters.size();
  const std::string hits =
      output_of("blastp -query queries.fa -db DB -outfmt 6 -max_hsps 1 -batch_letters 1 -report run.json", 2);
  const auto report = nlohmann::json::parse(read_file(folder / "run.json"));

  EXPECT_THAT(output_of("dbinfo -db DB"),
              AllOf(HasSubstr(fmt::format("sequences: {}\nletters: {}\n", subjects.size(), letters)),
                    HasSubstr("checksum: " + report.at("database").at("checksum").get<std::string>())));
  EXPECT_THAT(output_of("-version"), HasSubstr(report.at("version").get<std::string>()));
  EXPECT_EQ(report.at("options").at("max_hsps"), "1");
  EXPECT_EQ(report.at("queries").at("batches"), read_fasta(folder / "queries.fa").size());
  const auto total = [&](const char* pointer) {
    std::size_t sum = 0;
    for (const auto& rank : report.at("ranks"))
      sum += rank.at(nlohmann::json::json_pointer(pointer)).get<std::size_t>();
    return sum;
  };
  EXPECT_EQ(total("/letters"), letters);
  EXPECT_EQ(total("/pairs"), subjects.size() * read_fasta(folder / "queries.fa").size());
  EXPECT_LT(total("/survivors/filter"), total("/pairs"));
  EXPECT_EQ(total("/survivors/second_merge"), lines_of(hits).size());
}

TEST_F(CommandLine, AutomaticChoicesAreAnnounced) {
  EXPECT_THAT(run("blastp -query queries.fa -db DB", 2).err,
              AllOf(HasSubstr("-device auto: using"), HasSubstr("-merge auto: using")));
}

TEST_F(CommandLine, EmptyQueriesAreWarningsAndNotErrors) {
  const Outcome none = run("blastp -db DB -outfmt 6");
  EXPECT_EQ(none.status, 0);
  EXPECT_EQ(none.out, "");
  EXPECT_THAT(none.err, HasSubstr("warning: standard input is empty"));

  folder.write("some.fa", ">nothing\n>unknown\nXXXXXXXXXXXX\n>short\nW\n" + read_file(folder / "queries.fa"));
  const Outcome some = run("blastp -query some.fa -db DB -outfmt 6");
  EXPECT_EQ(some.status, 0);
  EXPECT_EQ(some.out, table());
  EXPECT_THAT(some.err, HasSubstr("some.fa, line 1: the query 'nothing' is empty"));
}

TEST_F(CommandLine, ASelfHitOf35000ResiduesGetsItsTrueScoreAndSparesTheNextQuery) {
  const Sequence giant = RandomSequences(1).make(35'000);
  const ScoreMatrix scores = load_substitution("BLOSUM62").scores;
  int score = 0;
  for (const Letter letter : giant) score += scores[letter][letter];
  const std::string record = to_fasta({{"giant", decode(giant)}});
  folder.write("both.fa", record + read_file(folder / "queries.fa"));
  folder.write("all.fa", record + read_file(folder / "subjects.fa"));
  const std::string flags =
      " -subject all.fa -comp_based_stats 0 -evalue 1e-6 -outfmt '6 qseqid sseqid length nident score "
      "evalue'";
  EXPECT_EQ(output_of("blastp -query both.fa" + flags),
            fmt::format("giant\tgiant\t35000\t35000\t{}\t0.0\n", score) +
                output_of("blastp -query queries.fa" + flags));
}

TEST_F(CommandLine, BadFlagsExitWith1AndSayWhatWorks) {
  folder.write("typo.conf", "evalue = 1\nevalu = 1\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"-evalu 1", "unknown option '-evalu'"},
      {"stray", "unexpected argument 'stray'"},
      {"-evalue 1 -evalue 2", "-evalue is given twice"},
      {"-evalue -seg", "-evalue needs a value"},
      {"-evalue 0", "a number above 0"},
      {"-evalue 1,5", "-evalue cannot be '1,5'"},
      {"-max_target_seqs 0", "-max_target_seqs cannot be '0'"},
      {"-qcov_hsp_perc 101", "from 0 to 100"},
      {"-query_loc 9-3", "START-STOP"},
      {"-seg '12 2.2'", "WINDOW LOW HIGH"},
      {"-comp_based_stats 4", "-comp_based_stats cannot be '4'"},
      {"-device tpu", "auto gpu cpu"},
      {"-task blastn", "blastp blastp-fast blastp-short"},
      {"-matrix PAM1", "PAM250"},
      {"-gapopen 1 -gapextend 1", "11/1"},
      {"-outfmt 99", "-outfmt '99' is not supported"},
      {"-outfmt 17", "only for blastn"},
      {"-max_target_seqs 5 -num_alignments 5", "cannot go with -num_alignments"},
      {"-max_target_seqs 5 -num_descriptions 5", "cannot go with -num_descriptions"},
      {"-outfmt 6 -num_alignments 0", "nothing to report"},
      {"-threshold high", "-threshold cannot be 'high'"},
      {"-ungapped", "add -comp_based_stats 0"},
      {"-best_hit_overhang 0.5", "below 0.5"},
      {"-best_hit_score_edge 0.1 -culling_limit 1", "cannot go with -best_hit"},
      {"-subject_loc 1-9", "needs -subject"},
      {"-sorthits 2", "-sorthits is not supported"},
      {"-no_greedy", "unknown option"},
      {"-subject subjects.fa", "either -db or -subject"},
      {"-config typo.conf", "typo.conf, line 2"},
      {"-config absent.conf", "cannot open absent.conf"},
  };
  for (const auto& [flags, cause] : cases)
    expect_failure("blastp -query queries.fa -db DB -out hits.tsv " + flags, 1, cause);
  expect_failure("", 1, "a command is needed");
  expect_failure("blastq", 1, "unknown command 'blastq'");
}

TEST_F(CommandLine, FileErrorsGiveBlastsExitCodes) {
  expect_failure("blastp -query absent.fa -db DB -out hits.tsv", 1, "cannot open absent.fa");
  expect_failure("blastp -query queries.fa -db DB -out absent/hits.tsv", 1, "absent/hits.tsv");
  expect_failure("blastp -query queries.fa -db DB -out ./queries.fa", 1, "is an input");
  expect_failure("blastp -query queries.fa -db absent -out hits.tsv", 2, "database [absent] in search path");
  expect_failure("dbinfo -db absent", 2, "database [absent] in search path");
  expect_failure("blastp -query queries.fa -db DB > /dev/full", 6, "No space left");
}

TEST_F(CommandLine, AskingForAnAbsentGpuIsAnError) {
  const ScopedVariable hidden("CUDA_VISIBLE_DEVICES", "");
  expect_failure("blastp -query queries.fa -db DB -out hits.tsv -device gpu", 3, "there is no GPU");
}

TEST_F(CommandLine, AFailedMakedbLeavesNoNewDatabaseAndKeepsAnOldOne) {
  const std::string place = write_bad_queries();
  folder.write("empty.fa", "");
  for (const std::string name : {"new", "DB"}) {
    expect_failure("makedb -in bad.fa -dbtype prot -chunk_letters 1 -out " + name, 1, place);
    expect_failure("makedb -in empty.fa -dbtype prot -out " + name, 1, "empty.fa is empty");
    expect_failure("makedb -in subjects.fa -out " + name, 1, "needs -dbtype");
  }
}

// NOLINTNEXTLINE(misc-multiple-inheritance)
class FailedSearch : public CommandLine, public ::testing::WithParamInterface<int> {
 protected:
  void expect_failed_search(const std::string& flags, int status, const std::string& cause) const {
    folder.write("hits.tsv", "an earlier result\n");
    expect_failure("blastp -out hits.tsv -report run.json " + flags, status, cause, GetParam());
  }
};

TEST_P(FailedSearch, BadOptionsLeaveNoResult) {
  expect_failed_search("-query queries.fa -db DB -matrix PAM1", 1, "PAM1 is not supported");
  expect_failed_search("-query queries.fa -db absent", 2, "database [absent] in search path");
  expect_failed_search("-query queries.fa -db DB -device cpu -merge nccl", 3, "needs a GPU");
}

TEST_P(FailedSearch, ALateBadQueryLeavesNoResult) {
  expect_failed_search("-query bad.fa -db DB -batch_letters 1", 1, write_bad_queries());
}

TEST_P(FailedSearch, ADamagedChunkLeavesNoResult) {
  expect_failed_search("-query queries.fa -db DB", 2, damage_database() + " is damaged");
}

INSTANTIATE_TEST_SUITE_P(Ranks, FailedSearch, ::testing::Values(0, 3),
                         [](const auto& ranks) { return ranks.param == 0 ? "NoLauncher" : "Three"; });

}  // namespace
}  // namespace shardblast::testing
