// No build loses what another made, and no reader sees a database that is half there.
#include <future>

#include "tests/end_to_end/program.hpp"
#include "tests/support/random_dna.hpp"

namespace shardblast::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::SizeIs;

class DatabaseSafety : public ProgramTest {
 protected:
  void SetUp() override {
    RandomSequences random(1);
    for (const std::string name : {"a", "b", "c"})
      folder.write(name + ".fa", to_fasta({{name, decode(random.make(200))}}));
    folder.write("n.fa", to_fasta({{"n", dna.make(301)}}));
  }

  static std::string makedb(const std::string& input, const std::string& flags = "") {
    return fmt::format("makedb -in {}.fa -dbtype prot -out DB {}", input, flags);
  }
  std::future<std::string> start(const std::string& arguments) const {
    return std::async(std::launch::async, [=, this] { return output_of(arguments); });
  }
  std::vector<std::string> files_of_database() const {
    std::vector<std::string> names;
    for (const auto& [name, content] : folder.contents()) {
      if (name.starts_with("DB.")) names.push_back(name);
    }
    return names;
  }

  RandomDna dna{1};
};

TEST_F(DatabaseSafety, ANameHoldsBothMolecules) {
  const std::string nucleotides = "makedb -in n.fa -dbtype nucl -out DB";
  for (const std::string& command :
       {makedb("a"), nucleotides, makedb("b"), nucleotides, makedb("c", "-append")})
    output_of(command);
  EXPECT_EQ(output_of("dbcmd -db DB -dbtype prot -entry all -outfmt %t"), "b\nc\n");
  EXPECT_EQ(output_of("blastp -query b.fa -db DB -evalue 1e-9 -outfmt '6 sseqid'"), "b\n");
  EXPECT_EQ(output_of("blastn -query n.fa -db DB -evalue 1e-9 -outfmt '6 sseqid'"), "n\n");
  EXPECT_THAT(output_of("dbinfo -db DB"), AllOf(HasSubstr("dbtype: prot"), HasSubstr("dbtype: nucl")));
}

TEST_F(DatabaseSafety, AppendsAtOnceAllArrive) {
  for (int round = 0; round < 10; ++round) {
    output_of(makedb("a"));
    auto other = start(makedb("b", "-append"));
    output_of(makedb("c", "-append"));
    other.get();
    EXPECT_THAT(lines_of(output_of("dbcmd -db DB -entry all -outfmt %t")),
                ::testing::UnorderedElementsAre("a", "b", "c"));
  }
}

TEST_F(DatabaseSafety, RebuildsAtOnceLeaveOneWholeAndFailNoReader) {
  output_of(makedb("a"));
  for (int round = 0; round < 15; ++round) {
    auto one = start(makedb("b"));
    auto other = start(makedb("a"));
    EXPECT_THAT(output_of("dbcmd -db DB -entry all -outfmt %t"), ::testing::AnyOf("a\n", "b\n"));
    one.get();
    other.get();
    EXPECT_THAT(output_of("verify -db DB"), HasSubstr("ok"));
    EXPECT_THAT(files_of_database(), SizeIs(2));
  }
}

TEST_F(DatabaseSafety, ABuildClearsWhatAKilledOneLeftAndNothingElse) {
  for (const char* name :
       {"DB.index.h5.0123abcd.partial", "DB.0123456789abcdef.h5", "DB.makedb-lock", "DB.notes.h5"})
    folder.write(name, "left");
  output_of(makedb("a"));
  EXPECT_THAT(files_of_database(), AllOf(SizeIs(3), ::testing::Contains("DB.notes.h5")));
}

TEST_F(DatabaseSafety, ManyAppendsNeedFewDescriptorsAndLittleMemory) {
  constexpr int kAppends = 160;
  output_of(makedb("b"));
  for (int append = 0; append < kAppends; ++append) output_of(makedb("a", "-append"));
  const Outcome outcome = run_file(
      "sh",
      fmt::format("-c \"ulimit -n 200 && '{}' blastp -query a.fa -db DB -evalue 1e-9 -outfmt 6 -device cpu "
                  "-num_threads 2 -host_memory 64M -report run.json\"",
                  program_path().string()));
  EXPECT_THAT(lines_of(outcome.out), SizeIs(kAppends)) << outcome.err;
  expect_peak_within(64 << 20);
}

TEST_F(DatabaseSafety, HitsDoNotDependOnARecordsPlace) {
  std::vector<Record> queries;
  std::vector<Record> subjects;
  for (int number = 0; number < 100; ++number) {
    queries.push_back({fmt::format("q{}", number), dna.make(60)});
    subjects.push_back(queries.back());
    subjects.back().letters[20] = subjects.back().letters[40] = 'N';
  }
  folder.write("q.fa", to_fasta(queries));
  folder.write("s.fa", to_fasta(subjects));
  output_of("makedb -in n.fa -dbtype nucl -out n");
  output_of("makedb -in s.fa -dbtype nucl -out s");
  output_of("makedb -in 'n.fa s.fa' -dbtype nucl -out both -chunk_letters 77");
  const std::string search = "blastn -query q.fa -outfmt 6 -searchsp 1000000 -db ";
  const std::string alone = output_of(search + "s");
  // A word crosses an N only where the base under it happens to match.
  EXPECT_THAT(lines_of(alone), SizeIs(AllOf(::testing::Gt(10), ::testing::Lt(90))));
  EXPECT_EQ(output_of(search + "'n s'"), alone);
  EXPECT_EQ(output_of(search + "both"), alone);
}

TEST_F(DatabaseSafety, BlastdbComesFromNcbircToo) {
  const Scratch elsewhere;
  output_of(fmt::format("makedb -in a.fa -dbtype prot -title far -out '{}'", (elsewhere / "DB").string()));
  folder.write(".ncbirc",
               fmt::format("; ours\r\n[blast]\r\nBLASTDB = absent:{}\r\n", elsewhere.path().string()));
  EXPECT_THAT(output_of("dbinfo -db DB"), HasSubstr("title: far\n"));
}

TEST_F(DatabaseSafety, AnImportIsNotSearchedInPlaceOfItsChangedSource) {
  const auto make_source = [&](const std::string& input) {
    return run_file("makeblastdb", fmt::format("-in {0}.fa -title {0} -dbtype prot -out DB", input)).status;
  };
  if (make_source("a") != 0) GTEST_SKIP() << "BLAST+ is not installed";
  output_of("import -db DB");
  EXPECT_EQ(output_of("dbcmd -db DB -entry all -outfmt %t"), "a\n");
  ASSERT_EQ(make_source("b"), 0);
  const Outcome outcome = run("dbcmd -db DB -entry all -outfmt %t");
  EXPECT_EQ(outcome.out, "b\n");
  EXPECT_THAT(outcome.err, HasSubstr("is read in its place"));
  output_of("import -db DB");
  EXPECT_EQ(output_of("dbcmd -db DB -entry all -outfmt %t"), "b\n");
}

TEST_F(DatabaseSafety, NoCommandWritesOverItsInput) {
  output_of(makedb("a"));
  folder.write("ids", "a\n");
  const auto before = folder.contents();
  for (const std::string& command :
       {makedb("b", "-append -logfile DB.index.h5"), makedb("b", "-taxid_map ids -logfile ids"),
        std::string("dbcmd -db DB -entry_batch ids -out ids")})
    EXPECT_THAT(run(command).err, HasSubstr("is an input")) << command;
  EXPECT_EQ(folder.contents(), before);
}

}  // namespace
}  // namespace shardblast::testing
