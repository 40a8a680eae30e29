// Streaming, query groups, job arrays and databases that grow all leave the result as it is.
#include <nlohmann/json.hpp>

#include "tests/end_to_end/program.hpp"
#include "tests/support/protein_families.hpp"
#include "tests/support/random_dna.hpp"

namespace shardblast::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

Families make_genes() {
  RandomDna random(1);
  Families genes;
  for (std::size_t gene = 0; gene < 5; ++gene)
    genes.queries.push_back({fmt::format("q{}", gene), random.make(101 + 70 * gene)});
  for (std::size_t copy = 0; copy < 30; ++copy) {
    std::string bases = random.make(7 * copy);
    bases += random.blur(random.mutate(genes.queries[copy % 5].letters, 3, 0), 1);
    genes.subjects.push_back({fmt::format("s{}", copy), bases});
  }
  return genes;
}

// NOLINTNEXTLINE(misc-multiple-inheritance)
class Scale : public ProgramTest, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    folder.write("queries.fa", to_fasta(families.queries));
    folder.write("subjects.fa", to_fasta(families.subjects));
    output_of(makedb("-in subjects.fa -out DB"));
  }

  static bool is_protein() { return GetParam() == "blastp"; }
  static std::string makedb(const std::string& flags) {
    return fmt::format("makedb -dbtype {} {}", is_protein() ? "prot" : "nucl", flags);
  }
  static std::string search(const std::string& flags) {
    return fmt::format("{} -query queries.fa -outfmt 6 {}", GetParam(), flags);
  }

  std::string plain_result() const {
    std::string table = output_of(search("-db DB -device cpu"));
    EXPECT_THAT(table, AllOf(HasSubstr("q0\t"), HasSubstr("q4\t")));
    return table;
  }

  /// Returns the report's ranks.
  nlohmann::json expect_result(const std::string& table, const std::string& flags, int ranks = 0) const {
    output_of(search("-out hits.tsv -report run.json " + flags), ranks);
    EXPECT_EQ(read_file(folder / "hits.tsv"), table) << flags;
    return nlohmann::json::parse(read_file(folder / "run.json")).at("ranks");
  }

  /// Spreads the subjects among strangers that take 9 MB in memory.
  void grow_database() const {
    RandomSequences proteins(2);
    RandomDna dna(2);
    std::vector<Record> records;
    for (const Record& subject : families.subjects) {
      records.push_back(subject);
      for (int stranger = 0; stranger < 300; ++stranger)
        records.push_back({fmt::format("x{}", records.size()),
                           is_protein() ? decode(proteins.make(1000)) : dna.make(4001)});
    }
    folder.write("subjects.fa", to_fasta(records));
    output_of(makedb("-in subjects.fa -out DB"));
  }

  Families families = is_protein() ? make_families(1, {6, 6, 6, 6, 6}) : make_genes();
};

TEST_P(Scale, AShardLargerThanTheHostsMemoryStreams) {
  grow_database();
  const std::string table = plain_result();
  fs::create_directory(folder / "stage");
  for (const std::string flags : {"", "-stage_dir stage"}) {
    const auto rank =
        expect_result(table, "-db DB -device cpu -num_threads 2 -host_memory 64M -batch_letters 200 " + flags)
            .at(0);
    EXPECT_EQ(rank.at("resident"), false);
    EXPECT_GT(rank.at("loaded_bytes"), 12'000'000);  // more than one pass
    expect_peak_within(64 << 20);
  }
  EXPECT_TRUE(fs::is_empty(folder / "stage"));
}

TEST_P(Scale, AShardLargerThanTheGpusMemoryStreams) {
  if (const auto reason = why_no_gpu()) GTEST_SKIP() << *reason;
  grow_database();
  const std::string table = plain_result();
  for (const std::string flags : {"", "-stage_dir ."}) {
    const auto rank =
        expect_result(table, "-db DB -device gpu -gpu_memory 12M -batch_letters 200 " + flags).at(0);
    EXPECT_EQ(rank.at("resident"), false);
    EXPECT_LE(rank.at("peak_gpu_bytes"), 12 << 20);
  }
}

TEST_P(Scale, WhatCannotFitIsRefusedWithWhatToChange) {
  const auto expect_refusal = [&](const std::string& arguments, int status, const std::string& advice) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(advice));
    EXPECT_EQ(outcome.out, "");
  };
  expect_refusal(search("-db DB -device cpu -host_memory 10M"), 4, "needs -host_memory 64M or more");
  expect_refusal(search("-db DB -query_groups 2"), 1, "needs as many ranks");
  expect_refusal(makedb("-in subjects.fa -out DB -host_memory 10M"), 4, "makedb needs -host_memory");
  folder.write("queries.fa", to_fasta({{"long", std::string(500'000, 'A')}}));
  expect_refusal(search("-db DB -device cpu -host_memory 64M"), 4, "raise -gpu_memory or -host_memory");
}

TEST_P(Scale, UnevenGroupsEachHoldTheWholeDatabase) {
  const auto ranks =
      expect_result(plain_result(), "-db DB -device cpu -query_groups 2 -batch_letters 150", 3);
  EXPECT_EQ(ranks.at(0).at("letters").get<int>() + ranks.at(1).at("letters").get<int>(),
            ranks.at(2).at("letters"));
  for (const auto& rank : ranks) EXPECT_GT(rank.at("survivors").at("score"), 0) << rank;
}

TEST_P(Scale, GroupsAndPartsMayOutnumberTheQueries) {
  folder.write("queries.fa", to_fasta({families.queries[0], families.queries[4]}));
  const std::string table = plain_result();
  expect_result(table, "-db DB -device cpu -query_groups 3", 3);
  std::string joined;
  for (int part = 1; part <= 4; ++part)
    joined += output_of(search(fmt::format("-db DB -device cpu -query_part {}/4", part)));
  EXPECT_EQ(joined, table);
}

TEST_P(Scale, PartsConcatenateToTheWhole) {
  const std::string first = output_of(search("-db DB -device cpu -query_part 1/2"));
  const std::string second = output_of(search("-db DB -device cpu -query_part 2/2"));
  EXPECT_THAT(first, HasSubstr("q0\t"));
  EXPECT_THAT(second, HasSubstr("q4\t"));
  EXPECT_EQ(first + second, plain_result());
}

TEST_P(Scale, RanksMayOutnumberTheRecords) {
  folder.write("subjects.fa", to_fasta({families.queries[0], families.queries[4]}));
  output_of(makedb("-in subjects.fa -out DB"));
  EXPECT_EQ(expect_result(plain_result(), "-db DB -device cpu", 3).size(), 3);
}

TEST_P(Scale, SeveralInputsAndAppendingEqualOneBuild) {
  const auto first = families.subjects.begin();
  folder.write("a.fa", to_fasta({first, first + 7}));
  folder.write("b.fa", to_fasta({first + 7, first + 18}));
  folder.write("c.fa", to_fasta({first + 18, families.subjects.end()}));
  const std::string table = plain_result();
  output_of(makedb("-in 'a.fa b.fa c.fa' -out joined -chunk_letters 501 -host_memory 40M"));
  expect_result(table, "-db joined");

  output_of(makedb("-in a.fa -out grown -chunk_letters 501"));
  auto before = folder.contents();
  before.erase("grown.index.h5");
  output_of(makedb("-in b.fa -out grown -append"));
  output_of(makedb("-in c.fa -out grown -append -chunk_letters 333"));
  EXPECT_THAT(folder.contents(), ::testing::IsSupersetOf(before));
  expect_result(table, "-db grown");
  EXPECT_THAT(output_of("verify -db grown"), HasSubstr("in 4 files match"));
}

TEST_P(Scale, VerifyNamesAFileThatIsDamagedTruncatedOrMissing) {
  const std::string volume = lines_of(output_of("dbinfo -db DB")).back().substr(std::size("file:"));
  const auto expect_named = [&] {
    const Outcome outcome = run("verify -db DB");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(volume));
  };
  damage(folder / volume, families.subjects[20].title + families.subjects[21].title);
  expect_named();
  fs::resize_file(folder / volume, fs::file_size(folder / volume) / 2);
  expect_named();
  fs::remove(folder / volume);
  expect_named();
}

using Plan = ProgramTest;

TEST_F(Plan, SaysHowManyGpusHoldTheDatabase) {
  use_stored_proteins();
  const std::string search = "plan -query queries.fa -db ";
  EXPECT_THAT(output_of(search + "DB"),
              ::testing::AllOf(HasSubstr("GPUs that hold it: 1\n"), HasSubstr("An estimate")));
  // 6 MB, of which a GPU of 8 MiB keeps under 3.
  folder.write("large.fa", to_fasta(std::vector<Record>(600, {"p", std::string(10'000, 'L')})));
  output_of("makedb -in large.fa -dbtype prot -out large");
  EXPECT_THAT(output_of(search + "large -gpu_memory 8M"),
              ::testing::AllOf(HasSubstr("GPUs that hold it: 3\n"), HasSubstr("streamed")));
  EXPECT_EQ(run(search + "DB -program blastn").status, 2);
}

TEST_P(Scale, ProgressGoesToALogUnlessItIsOff) {
  const std::string command = search("-db DB -device cpu -batch_letters 1 -progress ");
  EXPECT_THAT(run(command + "1e-9").err,
              ::testing::ContainsRegex("progress: 100%, [0-9]+ query letters/s, 0:00:00 left\n"));
  EXPECT_EQ(run(command + "0").err, "");
}

INSTANTIATE_TEST_SUITE_P(Programs, Scale, ::testing::Values("blastp", "blastn"),
                         [](const auto& program) { return program.param; });

}  // namespace
}  // namespace shardblast::testing
